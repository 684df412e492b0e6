// Prints a module that has an export for each instruction of SIMD, of which the public suite here has
// only a part.  Each hashes its results on many operands: node simd.mjs SEED
let state = BigInt(process.argv[2]) + 1n;
function roll(bound) {
  state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
  return Number(state >> 33n) % bound;
}

const integers = ['i8x16', 'i16x8', 'i32x4', 'i64x2'], floats = ['f32x4', 'f64x2'];
const lanesOf = shape => Number(shape.split('x')[1]);
const scalarOf = shape => lanesOf(shape) > 4 ? 'i32' : shape.slice(0, 3);
const each = (shapes, names) => shapes.flatMap(shape => names.split(' ').map(name => `${shape}.${name}`));
const signed = names => names.flatMap(name => [`${name}_s`, `${name}_u`]);
const ofHalves = (count, names) => signed(integers.slice(1, 1 + count).flatMap((shape, i) => each([shape], names).map(name => `${name}_${integers[i]}`)));

const unary = [
  'v128.not', 'i8x16.popcnt', ...each(integers, 'abs neg'), ...each(floats, 'abs neg sqrt ceil floor trunc nearest'),
  ...ofHalves(3, 'extend_low extend_high'), ...ofHalves(2, 'extadd_pairwise'), 'f32x4.demote_f64x2_zero', 'f64x2.promote_low_f32x4',
  ...signed(['i32x4.trunc_sat_f32x4', 'f32x4.convert_i32x4', 'f64x2.convert_low_i32x4']), ...signed(['i32x4.trunc_sat_f64x2']).map(name => `${name}_zero`)];
const binary = [
  ...each(['v128'], 'and andnot or xor'), 'i8x16.swizzle', ...each(integers, 'add sub eq ne lt_s gt_s le_s ge_s'), ...each(integers.slice(1), 'mul'),
  ...each(integers.slice(0, 3), 'lt_u gt_u le_u ge_u min_s min_u max_s max_u'), ...each(integers.slice(0, 2), 'add_sat_s add_sat_u sub_sat_s sub_sat_u avgr_u'),
  ...each(floats, 'add sub mul div min max pmin pmax eq ne lt gt le ge'), ...ofHalves(3, 'extmul_low extmul_high'),
  ...signed(['i8x16.narrow_i16x8', 'i16x8.narrow_i32x4']), 'i16x8.q15mulr_sat_s', 'i32x4.dot_i16x8_s'];

const place = offset => `offset=${offset} (local.get $at)`;
const [x, y, z] = [0, 512, 1024].map(offset => `(v128.load ${place(offset)})`);
const spread = (shape, scalar) => `(${shape}.splat ${scalar})`;
const widths = [8, 16, 32, 64], afterStore = store => `(block (result v128) (v128.store (i32.const 4000) ${y}) ${store} (v128.load (i32.const 4000)))`;
const expressions = [
  ...unary.map(name => `(${name} ${x})`),
  ...binary.map(name => `(${name} ${x} ${y})`),
  `(v128.bitselect ${x} ${y} ${z})`,
  ...[0, 1, 2].map(() => `(i8x16.shuffle ${Array.from({ length: 16 }, () => roll(32)).join(' ')} ${x} ${y})`),
  ...each(integers, 'shl shr_s shr_u').flatMap(name => [`(i32.load ${place(600)})`, `(i32.const ${roll(70)})`].map(count => `(${name} ${x} ${count})`)),
  ...['v128.any_true', ...each(integers, 'all_true bitmask')].map(name => spread('i32x4', `(${name} (v128.and ${x} ${y}))`)),
  ...[...integers, ...floats].flatMap(shape => {
    const scalar = `(${scalarOf(shape)}.load ${place(700)})`, extract = [`${shape}.extract_lane`], wide = lanesOf(shape) > 4 ? 'i32x4' : shape;
    return [spread(shape, scalar), `(${shape}.replace_lane ${roll(lanesOf(shape))} ${x} ${scalar})`,
            ...(lanesOf(shape) > 4 ? signed(extract) : extract).map(name => spread(wide, `(${name} ${roll(lanesOf(shape))} ${x})`))];
  }),
  ...[...signed(each(['v128'], 'load8x8 load16x4 load32x2')), ...each(['v128'], 'load32_zero load64_zero'), ...widths.map(width => `v128.load${width}_splat`)]
    .map(name => `(${name} ${place(3)})`),
  ...widths.flatMap(width => [`(v128.load${width}_lane offset=5 ${roll(128 / width)} (local.get $at) ${y})`,
                              afterStore(`(v128.store${width}_lane ${roll(128 / width)} (i32.const 4003) ${x})`)])];

const edges = ['00000000', 'ffffffff', '00000080', 'ffffff7f', '00800080', '807fff7f', '0000c07f', '0000f87f', '0000004f', '0000e041', '0000c03f', '01000200'];
const data = Array.from({ length: 400 }, () => roll(3) ? edges[roll(edges.length)] : (roll(1 << 30) * 4 + roll(4)).toString(16).padStart(8, '0'));
console.log(`(module (memory 1) (data (i32.const 0) "${data.join('').replace(/../g, '\\$&')}")`);
expressions.forEach((expression, i) => {
  // The bits of a NaN that has been computed may be any.
  const shape = expression.match(/^\((f..x.)\.(?!eq|ne |[lg][te] |abs|neg|pm|splat|replace)/)?.[1];
  console.log(`(func (export "${i} ${expression.match(/[\w.]+/)}") (result i32) (local $at i32) (local $hash i64) (local $r v128)
  (loop $again
    (local.set $r ${expression})
    ${shape ? `(local.set $r (v128.and (local.get $r) (${shape}.eq (local.get $r) (local.get $r))))` : ''}
    ${[0, 1].map(lane => `(local.set $hash (i64.add (i64.rotl (i64.mul (local.get $hash) (i64.const 1000003)) (i64.const 9)) (i64x2.extract_lane ${lane} (local.get $r))))`).join(' ')}
    (br_if $again (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 480))))
  (i32.wrap_i64 (i64.xor (local.get $hash) (i64.shr_u (local.get $hash) (i64.const 32)))))`);
});
console.log(')');
