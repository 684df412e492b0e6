// Prints a seeded random module with handlers, branches that carry values, tail calls and accesses near
// the end of its memory: node random.mjs SEED.  Its exports take nothing, and each gives an i32.
let state = Number(process.argv[2]) * 2654435761 + 1 >>> 0;
const roll = (bound) => (state = Math.imul(state, 1664525) + 1013904223 >>> 0, Math.floor(state / 2 ** 32 * bound));
const pick = (...makers) => makers[roll(makers.length)]();
const FUNCTIONS = 8, LOCALS = 5;

// `labels` has the type that each label around takes, from the outermost.  A function calls only earlier ones.
function generate(own) {
  const labels = ['i32'];
  const within = (type, make) => (labels.push(type), ((text) => (labels.pop(), text))(make()));
  const labelFor = (type) => {
    const fitting = labels.flatMap((other, i) => (other === type ? [labels.length - 1 - i] : []));
    return fitting[roll(fitting.length)];
  };
  const local = () => roll(LOCALS), constant = () => `(i32.const ${[0, 0, 1, 2, 7, -1][roll(6)]})`;
  const address = () => pick(() => `(local.get $p)`, () => `(i32.and (local.get ${local()}) (i32.const 63))`, () => '(i32.const 65500)');
  const offset = () => `offset=${roll(12) ? roll(24) : 34}`;
  const callee = (how, depth) => (roll(2) ? `(${how} ${roll(own)} ${value(depth)} ${value(depth)})`
    : `(${how}_indirect (type 0) ${value(depth)} ${value(depth)} (i32.const ${roll(own)}))`);
  const clauses = () => Array.from({ length: 1 + roll(3) }, () => {
    const [words, type] = pick(() => [`catch $t${roll(2)}`, 'i32'], () => ['catch $bare', ''], () => ['catch_all', ''], () => ['catch_all_ref', 'exnref']);
    return labelFor(type) === undefined ? '' : `(${words} ${labelFor(type)})`;
  }).join(' ');
  const test = (depth) => `(i32.${['lt_s', 'eq', 'and', 'gt_u'][roll(4)]} ${value(depth)} ${value(depth)})`;

  function value(depth) {
    if (depth-- <= 0 || !roll(5)) return roll(3) ? `(local.get ${local()})` : constant();
    return pick(
      () => `(i32.${['add', 'sub', 'xor', 'mul'][roll(4)]} ${value(depth)} ${value(depth)})`,
      () => `(local.tee ${local()} ${value(depth)})`,
      () => `(i32.${['load', 'load8_s', 'load16_u'][roll(3)]} ${offset()} ${address()})`,
      () => `(select ${value(depth)} ${value(depth)} ${test(depth)})`,
      () => (own ? callee('call', depth) : constant()),
      () => `(if (result i32) ${test(depth)} ${within('i32', () => `(then ${value(depth)}) (else ${value(depth)})`)})`,
      () => `(block (result i32) ${within('i32', () => `${statements(depth)} ${value(depth)}`)})`,
      () => `(try_table (result i32) ${clauses()} ${within('i32', () => `${statements(depth)} ${value(depth)}`)})`);
  }

  const leaving = (depth) => pick(
    () => `(throw $t${roll(2)} ${value(depth)})`, () => '(throw $bare)', () => `(br ${labelFor('i32')} ${value(depth)})`,
    () => '(if (i32.eqz (ref.is_null (local.get $e))) (then (throw_ref (local.get $e))))',
    () => (own ? callee('return_call', depth) : ''));

  function statement(depth) {
    return depth-- <= 0 ? `(local.set ${local()} ${value(0)})` : pick(
      () => `(local.set ${local()} ${value(depth)})`,
      () => `(i32.${['store', 'store8'][roll(2)]} ${offset()} ${address()} ${value(depth)})`,
      () => `(if ${test(depth)} (then ${within('', () => leaving(depth))}))`,
      () => (labelFor('') === undefined ? '' : `(br_if ${labelFor('')} ${test(depth)})`),
      () => `(if ${test(depth)} ${within('', () => `(then ${statements(depth)}) (else ${statements(depth)})`)})`,
      () => `(block ${within('', () => `(try_table ${clauses()} ${within('', () => statements(depth))})`)})`,
      () => `(local.set $e (block (result exnref) ${within('exnref', () => statements(depth))} (local.get $e)))`,
      () => `(loop ${within('no branch', () => statements(depth))}
        (br_if 0 (i32.lt_u (local.tee $fuel (i32.add (local.get $fuel) (i32.const 1))) (i32.const 4))))`);
  }

  const statements = (depth) => Array.from({ length: 1 + roll(3) }, () => statement(depth)).join('\n');
  const all = Array.from({ length: LOCALS }, (_, i) => `(local.get ${i})${i ? ' (i32.add)' : ''} (i32.const 31) (i32.mul)`).join(' ');
  return `(func (type 0) (local${' i32'.repeat(LOCALS - 2)}) (local $p i32) (local $fuel i32) (local $e exnref)
    (local.set $p (i32.add (i32.const 65496) (i32.and (local.get 0) (i32.const 7))))
    (block ${within('', () => statements(4))}) ${value(3)} ${all} (i32.add))`;
}

const numbers = [...Array(FUNCTIONS).keys()];
console.log(`(module (type (func (param i32 i32) (result i32)))
  (tag $t0 (param i32)) (tag $t1 (param i32)) (tag $bare) (memory 1) (table funcref (elem ${numbers.join(' ')}))
  ${numbers.map(generate).join('\n')}
  ${numbers.flatMap((i) => [0, 1, 2].map((k) => `(func (export "f${i}_${k}") (result i32) (call ${i} (i32.const ${roll(9)}) (i32.const ${roll(3)})))`)).join('\n')})`);
