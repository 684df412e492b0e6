#!/usr/bin/env bash
# Where emitted C and LLVM IR meet a C compiler, a linker and a host.
. tests/support/tap.sh

here=tests/targets/borders
builds=('c gcc -O0' 'c gcc -O2' 'c clang -O2' 'llvm clang -O0' 'llvm clang -O2' 'llvm clang-19 -O2')

# module NAME: keeps standard input as a module.
module() {
    cat >"$work/$1.stil"
}

# compile BUILD MODULE OPTION... [-- ARG...]: emits the module and its header, and compiles it.
compile() {
    local form compiler level file=$here/$2.stil options=()
    read -r form compiler level <<<"$1"
    [ -f "$file" ] || file=$work/$2.stil
    shift 2
    while [ $# -gt 0 ] && [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    local source=$work/module.${form/llvm/ll}
    "$stil" opt "$file" "${options[@]}" --emit c-header -o "$work/module.h" &&
        "$stil" opt "$file" "${options[@]}" --emit "$form" -o "$source" &&
        "$compiler" "$level" -Wall -Wextra -Werror -Wno-override-module "$source" "${@:2}" -o "$work/made"
}

# gives OUTPUT HOST MODULE OPTION...: in every build, with the host's C if there is any, the program
# prints this, and then its status.
gives() {
    local expected=$1 host=() build
    if [ -n "$2" ]; then
        printf '#include <stdio.h>\n#include "module.h"\n%s\n' "$2" >"$work/host.c"
        "$stil" opt "$(ls "$here/$3.stil" "$work/$3.stil" 2>/dev/null)" "${@:4}" -o "$work/module.h" &&
            gcc -c "$work/host.c" -o "$work/host.o" || return
        host=("$work/host.o")
    fi
    for build in "${builds[@]}"; do
        echo "$build"
        compile "$build" "${@:3}" -- "${host[@]}" -lm && prints "$expected" run_made || return
    done
}

run_made() {
    timeout "${patience:-20}" "$work/made"
    echo "status $?"
}

# refused PATTERN: both back ends refuse the declarations on standard input, at a position.
refused() {
    { echo 'stil 1 base'; cat; } | module refused
    fails 1 ":[0-9]+:[0-9]+: error: $1" "$stil" opt "$work/refused.stil" --emit c &&
        fails 1 ":[0-9]+:[0-9]+: error: $1" "$stil" opt "$work/refused.stil" --emit llvm
}

# ---- Structs ----

check 'a tuple is a struct' gives $'7\nstatus 0' \
    'int main(void) { printf("%g\n", sum3((tuple_f64_f64_f64){1, 2, 4})); }' struct
tensor_host='double length(TYPE v) { double *at = (double *)&v; return at[0] + 10 * at[1] + 100 * at[2]; }
int main(void) { printf("%g\n", f((TYPE){1, 2, 4})); }'
check 'so is a tensor' gives $'421\nstatus 0' "${tensor_host//TYPE/tensor_f64_3}" split
check 'also when it has been lowered' gives $'421\nstatus 0' "${tensor_host//TYPE/tuple_f64_f64_f64}" split -p lower,optimize

module whole <<'END'
stil 1 tensor
export global @origin: tuple<i32, tuple<>, tensor<f64, 2>> = (1, (), (2.0, nan(0x4)))
export func @f() -> f64 { %o = get @origin; %v = element %o, 2; %x = element %v, 0; return %x }
END
check 'an exported global stays one variable, with room for an empty tuple' gives $'1 2 2\nstatus 0' \
    'int main(void) { printf("%d %g %g\n", origin.e0, origin.e2.at[0], f()); }' whole

cat >"$work/odd.def" <<'END'
STIL_PRELUDE(typedef struct { int16_t x, y; } point; typedef long double wide;)
STIL_TYPE(point, point, NONE, "")
STIL_TYPE(wide, wide, NONE, "")
STIL_OP(left, OUT(i32), IN((point, p)), ATTRS(), PURE, C(p.x), "")
END
cat >"$work/odd.c" <<'END'
#include <stil/base.h>
#define STIL_IL odd
#define STIL_WITH_BASE
#define STIL_TABLE_1 "odd.def"
#define STIL_LOWERING to_base
#define STIL_IMPLEMENT
#include <stil/functor.h>
static bool split(stil_expansion *x)
{
    for (int i = 0; i < 2 && stil_type_kind_of(x->type) == odd_TYPE_point; i++)
        stil_yield_type(x, STIL_I32, NULL);
    return stil_type_kind_of(x->type) == odd_TYPE_point;
}
const stil_lowering to_base = {.target = base_il, .type = split};
STIL_PLUGIN(registry) { stil_register_il(registry, odd_il()); }
END
odd_in_llvm() {
    [ -f "$work/odd.so" ] || "${CC:-cc}" -shared -fPIC -Iinclude -iquote "$work" "$work/odd.c" -o "$work/odd.so"
    printf 'stil 1 odd\n%s\n' "$1" | "$stil" opt --load "$work/odd.so" - --emit llvm
}
check 'parts that are not the members of the C type are refused' fails 1 ':2:1: error: LLVM IR cannot give @f the type point' \
    odd_in_llvm 'export func @f(%p: point) { }'
check 'as is a C type that cannot be read' fails 1 ':2:1: error: LLVM IR cannot pass the wide of @f' \
    odd_in_llvm 'import func @f(wide); export func @g(%w: wide) { call @f(%w) }'

# ---- The same meaning ----

never_ends() {
    patience=0.2 gives 'status 124' 'int main(void) { return (int)spin(0); }' endless -O
}
check 'a loop that does not end' never_ends
check 'constants after the dots' gives $'-5\n-1\nstatus 0' '' varargs -O
module floats <<'END'
stil 1 base
import func @printf(ptr, f32, bool, f64)
import func @dprintf(i32, ptr, f32, bool, f64) -> i32
import func @report(i32, f32, i64) [variadic=1]
const data @format = "%g %d %g\n\0"
export func @f() {
  %format = address_of<@format>; %print = func @printf
  call @dprintf(1, %format, 0.5, true, 1.0)
  call @printf(%format, 1.5, true, 2.0)
  call %print(%format, 2.5, false, 3.0)
  call @report(0, 3.5, -4)
}
END
check 'floats after the dots' gives $'0.5 1 1\n1.5 1 2\n2.5 0 3\n3.5 -4\nstatus 0' '#include <stdarg.h>
void report(int n, ...) { va_list v; va_start(v, n); printf("%g", va_arg(v, double)); printf(" %ld\n", va_arg(v, long)); }
int main(void) { f(); }' floats
module once <<'END'
stil 1 base
import func @printf(ptr, i64) -> i32
const data @format = "%lld\n\0"
export func @main() { %format = address_of<@format>; call @printf(%format, 7) }
END
check 'a format draws no warning' gives $'7\nstatus 0' '' once
check 'too many fixed parameters' refused '\[variadic=N\]' <<<'import func @f(i32) [variadic=2]; func @g() { call @f(1) }'
check 'empty objects have addresses of their own' gives 'status 0' '' zero
check '0 - 0 is 0' gives $'0 0\nstatus 0' 'int main(void) { printf("%g %g\n", a(0), b(0)); }' negzero -O
module zeros <<'END'
stil 1 base
export func @f(%y: f64, %n: i64) -> f64 {
  %x = u64_to_f64 %n; %low = min_f64 %x, -0.0; %whole = floor_f64 %low; %r = max_f64 %whole, %y; return %r
}
END
check '0 is greater than -0' gives $'0\nstatus 0' 'int main(void) { printf("%g\n", f(0, 1)); }' zeros
check 'an overflow flag' gives $'0\nstatus 0' 'int main(void) { printf("%d\n", (int)f(INT64_MAX)); }' flags -O
check 'an address that is reached from null' gives 'status 42' '' nullbase
module field <<'END'
stil 1 base
func @peek(%base: ptr, %address: i64) -> i32 {
  %field = add_ptr %base, 4; %p = add_ptr %field, %address; %r = load_i32 %p; return %r
}
export func @main() -> i32 {
  %s = stack_slot<8, 4>; %t = add_ptr %s, 4; store_i32 %t, 42
  %n = ptr_to_i64 %s; %r = call @peek(null, %n); return %r
}
END
check 'also when null is an argument' gives 'status 42' '' field
check 'i64_to_ptr reaches any object' gives $'42 42 42\nstatus 0' \
    'int main(void) { printf("%d %d %d\n", strayed(gap()), slots(), numbers(gap())); }' numbers
for build in 'c gcc -O0' 'llvm clang -O0' 'llvm clang-19 -O2'; do
    check "$build: pointers of 32 bits do not compile for 64" fails 1 'width of pointers|pointers of 32 bits' \
        compile "$build" ptr32
done
check 'but do for 32' compile 'llvm clang -O2' ptr32 -- --target=i386-linux-gnu -c

# ---- Names ----

check 'a variable under the name of what a trap calls' fails 1 ':2:1: error: the import @exit clashes with' \
    "$stil" opt "$here/names.stil" --emit c
for name in exit memcpy sincos stil_stop stil_load; do
    check "an export named $name" refused "the export @$name clashes with" <<<"export func @$name(%a: i64) { }"
done
check 'an import that C cannot name' refused 'C cannot ask the linker for @a-b' \
    <<<'import func @"a-b"(); func @f() { call @"a-b"() }'

own_names=(index double time rt.größe llvm.mine 'empty?' 3d _Bool __int128 __LINE__ _plain)
{
    echo 'stil 1 base'
    printf 'export func @"%s"() -> i32 { return 5 }\n' "${own_names[@]}"
    echo 'export global @y0: i32 = 5; export data @"my data" = "5"'
} | module own
keeps_names() {
    compile "$1" own -- -c && nm --defined-only -g "$work/made" | cut -c20- >"$work/symbols" &&
        ! printf '%s\n' "${own_names[@]}" y0 'my data' | grep -vxFf "$work/symbols"
}
for build in 'c gcc -O2' 'c clang -O2' 'llvm clang -O2'; do
    check "$build: exports have their own names" keeps_names "$build"
done
check 'and the header has names that C takes' gives $'5 5 5\nstatus 0' \
    'int main(void) { printf("%d %d %d\n", index_2(), empty(), y0_2); }' own

module start_up <<'END'
stil 1 base
func @_start() -> i32 { return 4 }
func @_init() { }
func @main() -> i32 { %r = call @_start(); return %r }
END
check 'names that nobody asked for give way to start-up code' gives 'status 4' '' start_up

check 'a function is no built-in' gives 'status 7' '' builtin
module built_ins <<'END'
stil 1 base
export func @fabsf64(%a: f64) -> f64 { return 1.0 }
export func @htonl(%a: i32) -> i32 { return 2 }
func @fls(%a: i32) -> i32 { return 4 }
func @sincos(%a: f64) -> i32 [inline=never] { return 8 }
export func @total(%x: f64) -> i32 {
  %f = func @fabsf64; %a = call %f(-30.0); %b = call @fabsf64(-30.0); %c = add_f64 %a, %b; %d = f64_to_i32 %c
  %e = call @htonl(0); %g = call @fls(0); %s = sin_f64 %x; %t = cos_f64 %x; %u = add_f64 %s, %t
  %h = call @sincos(%u); %k = f64_to_i32 %u
  %l = add_i32 %d, %e; %m = add_i32 %g, %h; %n = add_i32 %l, %m; %r = add_i32 %n, %k; return %r
}
export func @address() -> ptr { %p = address_of<@htonl>; return %p }
END
check 'whether it is exported, a value, or what a compiler would call' gives $'17 1\nstatus 0' \
    'int main(void) { printf("%d %d\n", total(0), address() == (void *)htonl); }' built_ins

intrinsic_works() {
    local builds=('llvm clang -O0' 'llvm clang-19 -O2')
    gives $'2\nstatus 0' 'int main(void) { printf("%g\n", f(16)); }' intrinsic
}
check 'an intrinsic that is imported too' intrinsic_works
check 'at another type' fails 1 'clashes with LLVM.s intrinsic' \
    "$stil" opt --emit llvm <(sed 's/sqrt.f64(f64)/sqrt.f64(f64, f64)/; s/(%x)/(%x, %x)/' "$here/intrinsic.stil")

# ---- Hosts that load the code ----

cat >"$work/loader.c" <<'END'
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
void stil_on_trap(uint32_t code) { printf("hook %u\n", code); exit(0); }
int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    if (argc > 2)
        ((void (*)(void (*)(uint32_t)))dlsym(library, "stil_set_trap_hook"))(stil_on_trap);
    return (int)((int64_t (*)(int64_t, int64_t))dlsym(library, "quotient"))(1, 0);
}
END
gcc "$work/loader.c" -o "$work/loader"
gcc -rdynamic "$work/loader.c" -o "$work/open-loader"
# loaded BUILD LINKING HOST ARG...
loaded() {
    compile "$1" quotient -- -shared -fPIC "$2" && "$work/$3" "$work/made" "${@:4}"
}
for build in 'c gcc -O2' 'llvm clang -O2'; do
    check "$build: a host sets its hook" prints 'hook 2' loaded "$build" -g loader set
    check 'however the library is linked' prints 'hook 2' loaded "$build" -Wl,-Bsymbolic loader set
    check 'or exports it' prints 'hook 2' loaded "$build" -g open-loader
done
check 'a host that is linked with it sets one too' gives $'2\nstatus 9' '#include <stdlib.h>
static void hook(uint32_t code) { printf("%u\n", code); exit(9); }
int main(void) { stil_set_trap_hook(hook); quotient(1, 0); }' quotient

module shadowed <<'END'
stil 1 base
export func @index(%a: i64) -> i64 [inline=never] { return 7 }
export func @quotient(%a: i64, %b: i64) -> i64 { %r = call @index(%a); return %r }
END
calls_its_own() {
    compile "$1" shadowed -- -shared -fPIC && { "$work/loader" "$work/made"; [ $? = 7 ]; }
}
check 'a library calls its own export, and not that of libc' calls_its_own 'c gcc -O0'
check 'in LLVM IR too' calls_its_own 'llvm clang -O0'

# ---- Closures ----

cat >"$work/churn.c" <<'END'
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include "module.h"
static void *work(void *count)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return (void *)(intptr_t)(churn((intptr_t)count) == (intptr_t)count);
}
int main(void)
{
    pthread_t threads[4];
    void *right;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, (void *)250000);
    for (int i = 0; i < 4; i++)
        if (pthread_join(threads[i], &right) || !right)
            return 1;
    struct rusage usage;
    if (churn(10000000) != 10000000 || getrusage(RUSAGE_SELF, &usage))
        return 1;
    printf("%ld KB\n", usage.ru_maxrss);
    return usage.ru_maxrss > 50000 || signal(SIGXCPU, SIG_DFL) != SIG_DFL;
}
END
is_collected() {
    compile "$1" counters "${@:2}" -- "$work/churn.c" -lgc -pthread && timeout 60 "$work/made"
}
check 'ten million closures are collected, on any thread' is_collected 'c gcc -O2'
check 'in LLVM IR, and after lowering' is_collected 'llvm clang -O2' -p lower,optimize

# with_counters NAME: keeps the counters and the declarations on standard input as a module.
with_counters() {
    cat "$here/counters.stil" - | module "$1"
}
with_counters reader <<<'export func @read() { }'
check 'an export that the collector would call' fails 1 'error: the export @read clashes with what the collector' \
    "$stil" opt "$work/reader.stil" --emit c
{
    sed 's/^export //' "$here/counters.stil"
    printf 'func @%s() { trap 1 }\n' read mmap dlopen pthread_once GC_malloc
    echo 'func @main() -> i32 { %n = call @churn(5); %r = i64_to_i32 %n; return %r }'
} | module unasked
collects() {
    compile "$1" "$2" -- -lgc -pthread && prints 'status 5' run_made
}
check 'a function that nobody exported gives way to it' collects 'c gcc -O2' unasked
check 'in LLVM IR too' collects 'llvm clang -O2' unasked
for stream in 'import global @stderr: ptr' 'import global @stderr: i64' 'global @stderr: f64 = 1.0'; do
    with_counters stream <<<"$stream"'
export func @main() -> i32 { %s = get @stderr; %n = call @churn(5); %r = i64_to_i32 %n; return %r }'
    check "closures beside $stream" collects 'c clang -O2' stream
done

cat >"$work/plugins.c" <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
static pthread_barrier_t together;
static pthread_key_t key;
static void *work(void *library)
{
    int64_t (*churn)(int64_t) = (int64_t (*)(int64_t))dlsym(library, "churn");
    pthread_barrier_wait(&together);
    if (churn(500) != 500 || pthread_getspecific(key))
        exit(1);
    return NULL;
}
static void out_of_memory(uint32_t code) { exit(code != 9 || pthread_getspecific(key) ? 1 : 9); }
int main(int argc, char **argv)
{
    void *first = dlopen(argv[2], RTLD_NOW);
    pthread_t thread;
    pthread_key_create(&key, NULL);
    pthread_barrier_init(&together, NULL, *argv[1] == 'r' ? 2 : 1);
    if (*argv[1] == 'r')
        pthread_create(&thread, NULL, work, dlopen(argv[3], RTLD_NOW));
    work(first);
    if (*argv[1] == 'r')
        return pthread_join(thread, NULL);
    for (int i = 0; i < 1100; i++) {
        void *library = dlopen(argv[3], RTLD_NOW);
        ((void (*)(void (*)(uint32_t)))dlsym(library, "stil_set_trap_hook"))(out_of_memory);
        if (*argv[1] == 't' ? pthread_create(&thread, NULL, work, library) || pthread_join(thread, NULL)
                            : work(library) != NULL)
            return 1;
        dlclose(library);
    }
    return pthread_key_create(&key, NULL);
}
END
gcc "$work/plugins.c" -pthread -o "$work/plugins"
compile 'c gcc -O2' counters -- -shared -fPIC -lgc && mv "$work/made" "$work/first.so"
compile 'llvm clang -O2' counters -- -shared -fPIC -lgc && mv "$work/made" "$work/second.so"
# plugins HOW TIMES STATUS
plugins() {
    for _ in $(seq "$2"); do
        timeout 60 "$work/plugins" "$1" "$work/first.so" "$work/second.so"
        [ $? = "$3" ] || return
    done
}
check 'two modules race to start the collector' plugins race 50 0
check 'a module that is loaded again and again takes no thread key' plugins again 1 0
check 'and on new threads it traps when none is left' plugins threads 1 9

sed '1s/$/ [allocator=malloc]/' "$here/counters.stil" | module by_malloc
check 'another allocator needs no collector' gives 'status 5' 'int main(void) { return (int)churn(5); }' by_malloc
finish
