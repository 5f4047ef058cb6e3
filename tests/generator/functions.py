"""Forms that give calls, and the host code that lies between everything."""

from generator.case import BOTH, CALL, DEVICE, HOST, form
from generator.values import comparison

ARCH_CONDITIONS = [
    "#ifdef __CUDA_ARCH__",
    "#ifndef __CUDA_ARCH__",
    "#if __CUDA_ARCH__ >= 700",
    "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600",
    "#if defined(__NVCC__) && defined(__CUDA_ARCH__)",
    "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900",
]


def wrapper(c, space, operand):
    """A function of that execution space, around what `operand` makes."""
    name, owner, inner = c.name("f"), c.name("S"), operand()
    body = f"{{ return {inner} + x; }}"
    early = inner if space == BOTH else "x"  # nvcc shows a constructor's initialisers to the host
    declarations, use = c.pick(
        ([f"{space} int {name}(int x) {body}"], f"{name}(1)"),
        ([f"static inline int {space} {name}(int x = 1 << 2) {body}"], f"{name}()"),
        (
            [f"{space} int {name}(int), {name}v(int);", f"{space} int {name}(int x) {body}"],
            f"{name}(2)",
        ),
        ([f"template <class T> {space} __forceinline__ auto {name}(T x) {body}"], f"{name}(3)"),
        ([f"auto {space} {name}(int x) noexcept(1 < 2) -> int {body}"], f"{name}(4)"),
        (
            [f"struct {owner} {{ int x; {space} int operator()() const {body} }};"],
            f"{owner}{{5}}()",
        ),
        (
            [
                f"struct {owner} {{ {space} static int get(int); std::string name() const; }};",
                f"{space} int {owner}::get(int x) {body}",
            ],
            f"{owner}::get(6)",
        ),
        (
            [
                f"struct {owner} {{ int m, n; {space} {owner}(int x) : m{{x}}, n({early}) {{ m += n + {inner}; }} }};"
            ],
            f"{owner}(7).m",
        ),
        ([f"{space} inline int {name}(int x) {{ return [=] {body}(); }}"], f"{name}(8)"),
    )
    c.declare(*declarations)
    return use


def specialised(c, space, operand):
    name, kind, a, b = c.name("f"), c.type(), operand(), operand()
    test = comparison(c, "sizeof(T)")
    general = f"template <class T> {space} int {name}() {{ return {a}; }}"
    c.declare(
        *c.pick(
            [general, f"template <> {space} int {name}<{kind}>() {{ return {b}; }}"],
            [
                f"template <class T> {space} std::enable_if_t<{test}, int> {name}() {{ return {a}; }}",
                f"template <class T> {space} std::enable_if_t<!({test}), int> {name}() {{ return {b}; }}",
            ],
            [
                f"template <class T> {space} int {name}() {{ if constexpr ({test}) return {a}; else return {b}; }}"
            ],
        )
    )
    return f"{name}<{kind}>()"


def scoped(c, space, operand):
    name = c.name("f")
    with c.namespace() as prefix:
        c.declare(f"{space} inline int {name}() {{ return {operand()}; }}")
    return f"{c.reach(prefix, name)}()"


for shape in (wrapper, wrapper, specialised, scoped):
    form(CALL)(lambda c, shape=shape: shape(c, BOTH, c.call))
    form(DEVICE)(lambda c, shape=shape: shape(c, "__device__", c.device))


@form(CALL, 2)
def by_architecture(c):
    name, a, b, test = c.name("f"), c.call(), c.call(), c.pick(*ARCH_CONDITIONS)
    head = f"{BOTH} inline int {name}() {{"
    if c.chance():
        c.write(head, test, f"  return {a};", "#else", f"  return {b};", "#endif", "}")
    else:
        macro = c.name("M")
        c.write(test, f"#define {macro} {a}", "#else", f"#define {macro} {b}", "#endif")
        c.declare(f"{head} return {macro}; }}")
    return f"{name}()"


@form(CALL)
def device_branch(c):
    name, on_device, on_host = c.name("f"), c.device(), c.value()
    c.write(f"{BOTH} inline int {name}() {{", "#ifdef __CUDA_ARCH__", f"  return {on_device};")
    c.write("#else", f"  return std::vector<char>({on_host}).size();", "#endif", "}")
    return f"{name}()"


form(CALL, 3)(lambda c: c.value())
form(DEVICE, 3)(lambda c: c.call())


@form(DEVICE)
def device_variable(c):
    name, (a, b) = c.name("g"), c.values(2)
    space = c.pick("__device__", "__constant__", "static __device__", "__device__ const")
    declared, use = c.pick(
        (f"{space} int {name} = {a};", name),
        (f"{space} int {name}(+{a});", name),
        (f"{space} int {name}a = {b}, {name}[2] = {{{a}, {b}}};", f"{name}[1]"),
        (f"{space} int {name} __attribute__((aligned(16))) = {a};", name),
        (f"struct {name}s {{ char c; int m; }}; {space} {name}s {name} = {{1, {a}}};", f"{name}.m"),
    )
    c.declare(declared)
    return f"int({use})"


@form(HOST, 6)
def host_code(c):
    name = c.name("host")
    c.declare(
        c.pick(
            f'static std::string {name} = "}}; __global__ void k() {{";',
            f'const char *{name} = R"x(<<<1, 1>>> )" {{)x";',
            f"std::vector<std::pair<int, std::vector<int>>> {name}, {name}b(2);",
            f"static const std::map<int, std::string> *{name} = nullptr;",
            f"inline bool {name}(const std::vector<int> &a, int b) {{ return a.size() < 1u << b; }}",
            f"inline int {name}(std::string s) try {{ return std::stoi(s); }} catch (...) {{ return '}}'; }}",
            f"template <class T, int N = 1 << 3> std::vector<T> {name}() {{ return std::vector<T>(N); }}",
            f'struct {name} {{ std::string s; {name}() : s{{"a"}} {{}} virtual ~{name}(); }};',
            f"static auto {name} = [](const std::string &s) {{ return s.size() > 1; }};",
            f"struct {name} {{ int m; }}; inline std::string operator<<(std::string s, {name}) {{ return s; }}",
            f'extern "C" int {name}(const char *, ...);',
            f"using {name} = std::map<std::string, std::vector<float>>;",
            f"namespace {name} {{ using std::string; using namespace std; string text(vector<int>); }}",
            f"void (*{name}(int, void (*)(std::string)))(int);",
            'static_assert(sizeof(std::string) > 1 && 1 < 2, "a string has a size");',
        )
    )


@form(HOST)
def host_user(c):
    """Host code that uses declarations which no kernel does."""
    kind, value = c.type(), c.value()
    c.declare(
        f"inline std::string {c.name('host')}(const {kind} &) {{ return std::to_string({value}); }}"
    )
