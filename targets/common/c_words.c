/* c_words.c - the names that emitted C must leave alone. */
#include "targets/common/c_words.h"

#include <stdlib.h>

#include "targets/common/backend.h"

/* Of <math.h>, <stdio.h>, <stdlib.h> and <string.h>. */
const char iso_functions[] =
    "abort abs acos acosf acosh acoshf acoshl acosl aligned_alloc asin asinf asinh asinhf asinhl "
    "asinl at_quick_exit atan atan2 atan2f atan2l atanf atanh atanhf atanhl atanl atexit atof "
    "atoi atol atoll bsearch calloc cbrt cbrtf cbrtl ceil ceilf ceill clearerr copysign copysignf "
    "copysignl cos cosf cosh coshf coshl cosl div erf erfc erfcf erfcl erff erfl exit exp exp2 "
    "exp2f exp2l expf expl expm1 expm1f expm1l fabs fabsf fabsl fclose fdim fdimf fdiml feof "
    "ferror fflush fgetc fgetpos fgets floor floorf floorl fma fmaf fmal fmax fmaxf fmaxl fmin "
    "fminf fminl fmod fmodf fmodl fopen fprintf fputc fputs fread free freopen frexp frexpf "
    "frexpl fscanf fseek fsetpos ftell fwrite getc getchar getenv hypot hypotf hypotl ilogb "
    "ilogbf ilogbl labs ldexp ldexpf ldexpl ldiv lgamma lgammaf lgammal llabs lldiv llrint "
    "llrintf llrintl llround llroundf llroundl log log10 log10f log10l log1p log1pf log1pl log2 "
    "log2f log2l logb logbf logbl logf logl lrint lrintf lrintl lround lroundf lroundl malloc "
    "mblen mbstowcs mbtowc memchr memcmp memcpy memmove memset modf modff modfl nan nanf nanl "
    "nearbyint nearbyintf nearbyintl nextafter nextafterf nextafterl nexttoward nexttowardf "
    "nexttowardl perror pow powf powl printf putc putchar puts qsort quick_exit rand realloc "
    "remainder remainderf remainderl remove remquo remquof remquol rename rewind rint rintf rintl "
    "round roundf roundl scalbln scalblnf scalblnl scalbn scalbnf scalbnl scanf setbuf setvbuf "
    "sin sinf sinh sinhf sinhl sinl snprintf sprintf sqrt sqrtf sqrtl srand sscanf strcat strchr "
    "strcmp strcoll strcpy strcspn strerror strlen strncat strncmp strncpy strpbrk strrchr strspn "
    "strstr strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm system tan tanf "
    "tanh tanhf tanhl tanl tgamma tgammaf tgammal tmpfile tmpnam trunc truncf truncl ungetc "
    "vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcstombs wctomb ";

/* What else emitted code calls: for its traps, and where a compiler turns one call into another. */
const char unasked_functions[] =
    "bcmp bzero cexp cexpf dprintf exp10 exp10f mempcpy sincos sincosf stderr stpcpy ";

/* What else the collector and the code that starts it call, besides GC_* and pthread_*. */
const char collector_functions[] =
    "clock_gettime close dl_iterate_phdr dlopen fcntl flockfile funlockfile getcontext getpagesize "
    "getpid getrlimit gnu_get_libc_version lseek madvise mmap mprotect munmap nanosleep open read "
    "sbrk sched_yield select sem_destroy sem_getvalue sem_init sem_post sem_timedwait sem_wait "
    "sigaction sigaddset sigdelset sigemptyset sigfillset signal sigsuspend sysconf uname usleep "
    "write ";

/* Of C and, for headers, of C++. */
const char c_keywords[] =
    "alignas alignof asm auto bool break case char const constexpr continue default do double "
    "else enum extern false float for goto if inline int long nullptr register restrict "
    "return short signed sizeof static static_assert struct switch thread_local true typedef "
    "typeof typeof_unqual union unsigned void volatile while and and_eq bitand bitor catch class "
    "compl concept const_cast consteval constinit decltype delete dynamic_cast explicit export "
    "friend mutable namespace new noexcept not not_eq operator or or_eq private protected public "
    "reinterpret_cast requires static_cast template this throw try typeid typename using virtual "
    "xor xor_eq co_await co_return co_yield ";

/* What else those headers, POSIX and compilers take.  A name that is missing here costs a warning
 * or an error from the C compiler, but nothing in the file depends on it for its meaning. */
const char reserved_words[] =
    "main imaxabs offsetof std SIZE_WIDTH "
    "feclearexcept fegetenv fegetexceptflag fegetround feholdexcept feraiseexcept fesetenv "
    "fesetexceptflag fesetround fetestexcept feupdateenv iswalnum iswalpha iswblank iswcntrl "
    "iswdigit iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit towlower towupper "
    "wcschr wcscmp wcslen wcsncmp wmemchr wmemcmp wmemcpy wmemmove "
    "*_t FP_* M_* HUGE_VAL* INT8_* INT16_* INT32_* INT64_* INT_* INTMAX_* INTPTR_* UINT8_* "
    "UINT16_* UINT32_* UINT64_* UINT_* UINTMAX_* UINTPTR_* SEEK_* FD_* WCHAR_* WINT_* PTRDIFF_* "
    "SIG_ATOMIC_* MATH_ERR* EXIT_* stil_* STIL_* "
    "BIG_ENDIAN BUFSIZ BYTE_ORDER EOF FILE FILENAME_MAX FOPEN_MAX INFINITY LITTLE_ENDIAN "
    "L_ctermid L_tmpnam MB_CUR_MAX NAN NFDBITS NULL PDP_ENDIAN P_tmpdir RAND_MAX SIZE_MAX TMP_MAX "
    "WCONTINUED WEXITED WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WNOHANG WNOWAIT "
    "WSTOPPED WSTOPSIG WTERMSIG WUNTRACED a64l alloca arc4random arc4random_buf "
    "arc4random_uniform bcmp bcopy be16toh be32toh be64toh bzero cabs cabsf cabsl cacos cacosf "
    "cacosh cacoshf cacoshl cacosl carg cargf cargl casin casinf casinh casinhf casinhl casinl "
    "catan catanf catanh catanhf catanhl catanl ccos ccosf ccosh ccoshf ccoshl ccosl cexp cexpf "
    "cexpl cimag cimagf cimagl clearenv clearerr_unlocked clog clogf clogl conj conjf conjl cpow "
    "cpowf cpowl cproj cprojf cprojl creal crealf creall csin csinf csinh csinhf csinhl csinl "
    "csqrt csqrtf csqrtl ctan ctanf ctanh ctanhf ctanhl ctanl ctermid dgettext dprintf drand48 "
    "drand48_r drem dremf dreml ecvt ecvt_r erand48 erand48_r errno execl execle execlp execv "
    "execve execvp exp10 exp10f exp10l explicit_bzero fcvt fcvt_r fd_mask fd_set fdopen "
    "feof_unlocked ferror_unlocked fflush_unlocked ffs ffsl ffsll fgetc_unlocked fileno "
    "fileno_unlocked finite finitef finitel flockfile fmemopen fork fpclassify fputc_unlocked "
    "fread_unlocked fseeko ftello ftrylockfile funlockfile fwrite_unlocked gamma gammaf gammal "
    "gcvt getc_unlocked getchar_unlocked getdelim getline getloadavg getsubopt gettext getw "
    "htobe16 htobe32 htobe64 htole16 htole32 htole64 i386 index initstate initstate_r isalnum "
    "isalpha isascii isblank iscntrl isdigit isfinite isgraph isgreater isgreaterequal isinf "
    "isinff isinfl isless islessequal islessgreater islower isnan isnanf isnanl isnormal isprint "
    "ispunct isspace isunordered isupper isxdigit j0 j0f j0l j1 j1f j1l jn jnf jnl jrand48 "
    "jrand48_r l64a lcong48 lcong48_r le16toh le32toh le64toh lgamma_r lgammaf_r lgammal_r linux "
    "longjmp lrand48 lrand48_r math_errhandling memccpy mempcpy mkdtemp mkstemp mkstemps mktemp "
    "mrand48 mrand48_r nrand48 nrand48_r on_exit open_memstream pclose popen posix_memalign pow10 "
    "pow10f pow10l pselect putc_unlocked putchar_unlocked putenv putw qecvt qecvt_r qfcvt qfcvt_r "
    "qgcvt rand_r random random_r reallocarray realpath renameat rindex roundeven roundevenf "
    "roundevenl rpmatch scalb scalbf scalbl seed48 seed48_r select setbuffer setenv setjmp "
    "setlinebuf setstate setstate_r signbit signgam significand significandf significandl sincos "
    "sincosf sincosl srand48 srand48_r srandom srandom_r stderr stdin stdout stpcpy stpncpy "
    "strcasecmp strcasecmp_l strcoll_l strdup strerror_l strerror_r strfmon strftime strncasecmp "
    "strncasecmp_l strndup strnlen strsep strsignal strtok_r strtoq strtouq strxfrm_l tempnam "
    "tmpnam_r toascii tolower toupper u_char u_int u_long u_short uint ulong unix unsetenv ushort "
    "va_arg va_copy va_end va_list va_start valloc vdprintf vfork y0 y0f y0l y1 y1f y1l yn ynf "
    "ynl ";

bool is_among_words(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strcspn(at, " ") + 1)
        if (strncmp(at, word, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

/* A result and then the parameters, as v(oid), i(32), l(ong), f(loat), d(ouble) and p(ointer).  A
 * dot stands for any more.  An r is a double, or a float where the name has an f added. */
static const struct {
    const char *letters, *names;
} prototypes[] = {
    {"rr",
     "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor "
     "lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc "},
    {"rrr", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder "},
    {"rrrr", "fma "},
    {"rri", "ldexp scalbn "},
    {"rrp", "frexp modf "},
    {"lr", "llrint llround "},
    {"v", "abort "},
    {"vi", "exit quick_exit srand "},
    {"vp", "free perror "},
    {"i", "getchar rand "},
    {"ii", "abs putchar "},
    {"iip", "fputc putc ungetc "},
    {"ip", "atoi fclose feof ferror fflush fgetc getc puts remove system "},
    {"ipp", "fputs rename strcmp "},
    {"ippl", "memcmp strncmp "},
    {"ip.", "printf scanf "},
    {"ipp.", "fprintf fscanf sprintf sscanf "},
    {"iplp.", "snprintf "},
    {"ll", "llabs "},
    {"lp", "atoll strlen "},
    {"lppi", "strtoll strtoull "},
    {"lpllp", "fread fwrite "},
    {"fpp", "strtof "},
    {"dp", "atof "},
    {"dpp", "strtod "},
    {"pl", "malloc "},
    {"pll", "aligned_alloc calloc "},
    {"pp", "getenv "},
    {"ppi", "strchr strrchr "},
    {"ppl", "realloc "},
    {"ppp", "fopen strcat strcpy strstr "},
    {"ppil", "memchr memset "},
    {"pppl", "memcpy memmove strncat strncpy "}};

static bool is_letter_for(char letter, const stil_type *type, char real)
{
    static const char letters[] = {[STIL_TYPE_I32] = 'i',
                                   [STIL_TYPE_I64] = 'l',
                                   [STIL_TYPE_F32] = 'f',
                                   [STIL_TYPE_F64] = 'd',
                                   [STIL_TYPE_PTR] = 'p'};
    if (!type)
        return letter == 'v';
    return type->kind <= STIL_TYPE_PTR && letters[type->kind] == (letter == 'r' ? real : letter);
}

static bool fits_prototype(const stil_type *type, const char *letters, char real)
{
    size_t fixed = strcspn(letters + 1, ".");
    bool fits = type->kind == STIL_TYPE_FUNC && type->num_results <= 1 &&
                is_letter_for(*letters, returned_type(type), real) &&
                (letters[1 + fixed] ? type->num_params >= fixed : type->num_params == fixed);
    for (size_t i = 0; fits && i < fixed; i++)
        fits = is_letter_for(letters[1 + i], type->parts[i], real);
    return fits;
}

size_t num_fixed_params(const symbol *s)
{
    static const char *const variadic[] = {
        "printf scanf warn warnx wprintf wscanf ",
        "asprintf dprintf err errx fprintf fscanf fwprintf sprintf sscanf syslog ",
        "snprintf swprintf "};
    const char *stated = stil_annotation(s, "variadic");
    size_t fixed = stated ? strtoul(stated, NULL, 10) : 0;
    for (size_t i = 0; !stated && i < COUNT_OF(variadic); i++)
        if (is_among_words(variadic[i], s->notes.name))
            fixed = i + 1;
    return s->kind == NODE_FUNC && s->linkage == STIL_IMPORTED && fixed <= s->type->num_params
               ? fixed
               : 0;
}

const char *libc_prototype(const symbol *s)
{
    const char *name = s->notes.name;
    if (s->kind != NODE_FUNC || s->linkage != STIL_IMPORTED || !is_among_words(iso_functions, name))
        return NULL;
    char stem[32];
    size_t last = strlen(name) - 1;
    snprintf(stem, sizeof stem, "%.*s", (int)last, name);
    for (size_t i = 0; i < COUNT_OF(prototypes); i++) {
        const char *letters = prototypes[i].letters, *names = prototypes[i].names;
        bool is_single = name[last] == 'f' && strchr(letters, 'r') && is_among_words(names, stem);
        if (is_single || is_among_words(names, name))
            return fits_prototype(s->type, letters, is_single ? 'f' : 'd') ? letters : NULL;
    }
    return NULL;
}

void pass_on_dots(const symbol *import, stil_node *to)
{
    char fixed[24];
    snprintf(fixed, sizeof fixed, "%zu", num_fixed_params(import));
    if (num_fixed_params(import))
        stil_annotate(to, "variadic", fixed);
}
