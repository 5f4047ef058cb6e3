// Looks for work on CUDA's default stream in a library's imports and in its x86-64 machine code.
#include <elf.h>

#include "ops/diagnose/diagnose.h"
#include "ops/elf/elf_file.h"

#define LOOK_BACK 160  // bytes before a call in which its arguments are set
#define LOOK_BACK_FOR_PUSHES 48

// Where a function takes its stream. The registers have their numbers in machine code.
typedef enum { IN_RCX = 1, IN_R8 = 8, IN_R9 = 9, ON_STACK, NO_STREAM } StreamArgument;

typedef struct {
  const char *name;
  StreamArgument stream;
  const char *evidence;
} Call;

#define LAUNCHES "it launches a kernel with no stream"
#define SYNCHRONOUS(name) \
  { name, NO_STREAM, "it calls " name }

static const Call kCalls[] = {
    {"__cudaPushCallConfiguration", IN_R9, LAUNCHES},
    {"cudaConfigureCall", IN_R9, LAUNCHES},
    {"cudaLaunchKernel", ON_STACK, LAUNCHES},
    {"cudaMemcpyAsync", IN_R8, "it calls cudaMemcpyAsync with no stream"},
    {"cudaMemsetAsync", IN_RCX, "it calls cudaMemsetAsync with no stream"},
    SYNCHRONOUS("cudaMemcpy"),
    SYNCHRONOUS("cudaMemcpy2D"),
    SYNCHRONOUS("cudaMemcpy3D"),
    SYNCHRONOUS("cudaMemcpyToSymbol"),
    SYNCHRONOUS("cudaMemcpyFromSymbol"),
    SYNCHRONOUS("cudaMemset"),
    SYNCHRONOUS("cudaMemset2D"),
};

static const Call *call_named(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCalls); i++)
    if (g_str_equal(kCalls[i].name, name)) return &kCalls[i];
  return NULL;
}

// The address that a 32-bit displacement at `code + at` stands for, where it ends an instruction.
static void *destination(const guint8 *code, guint64 address, size_t at) {
  gint32 displacement;
  memcpy(&displacement, code + at, sizeof displacement);
  return GSIZE_TO_POINTER(address + at + sizeof displacement + displacement);
}

// Whether the last instruction before `call` that writes a register writes zero. Code cannot be
// decoded backwards with certainty, so this knows only the forms that compilers use for arguments.
static gboolean register_is_zero(const guint8 *code, size_t call, int number) {
  int low = number & 7, high = number >> 3;
  for (size_t at = call - 1; at > 0 && at < call && call - at < LOOK_BACK; at--) {
    int prefix = (code[at - 1] & 0xf0) == 0x40 ? code[at - 1] : 0;
    int opcode = code[at], operands = code[at + 1];
    gboolean in_rm = (prefix & 1) == high && (operands & 0xc7) == (0xc0 | low);
    gboolean in_reg = (prefix >> 2 & 1) == high && (operands >> 3 & 7) == low;
    gboolean wide = (prefix & 8) != 0;
    if (opcode == 0x31 && in_rm && in_reg) return TRUE;                    // xor with itself
    if (opcode == (0xb8 | low) && (prefix & 1) == high && at + 5 <= call)  // mov of a constant
      return memcmp(code + at + 1, "\0\0\0\0", 4) == 0;
    if (wide && opcode == 0x89 && in_rm) return FALSE;                       // mov
    if (wide && (opcode == 0x8b || opcode == 0x8d) && in_reg) return FALSE;  // mov, lea
    if (wide && opcode == 0x0f && (operands == 0x7e || operands >> 4 == 4))  // movq, cmov
      return FALSE;
    if (high && prefix == 0x41 && opcode == (0x58 | low)) return FALSE;  // pop
  }
  return FALSE;
}

// The stream is pushed first and the size of shared memory after it.
static gboolean pushed_zero(const guint8 *code, size_t call) {
  for (size_t at = call - MIN(call, LOOK_BACK_FOR_PUSHES); at + 3 <= call; at++) {
    guint8 next = code[at + 2];
    if (code[at] == 0x6a && code[at + 1] == 0 && (next == 0x6a || next == 0x68 || next >> 3 == 0xa))
      return TRUE;
  }
  return FALSE;
}

// Adds the entries of a procedure linkage table that jump through a slot in `targets`.
static void add_stubs(ElfFile *library, const char *section, GHashTable *targets) {
  size_t size;
  const guint8 *code = (const guint8 *)elf_file_section(library, section, &size);
  guint64 address = elf_file_section_address(library, section);
  for (size_t at = 0; at + 6 <= size; at++) {
    if (code[at] != 0xff || code[at + 1] != 0x25) continue;
    void *call = g_hash_table_lookup(targets, destination(code, address, at + 2));
    if (call) g_hash_table_insert(targets, GSIZE_TO_POINTER((address + at) & ~(guint64)7), call);
  }
}

// Address -> Call: a static runtime's functions, or a shared one's slots and stubs.
static GHashTable *find_targets(ElfFile *library) {
  GHashTable *targets = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kCalls); i++) {
    g_autoptr(GArray) slots = elf_file_slots(library, kCalls[i].name);
    for (guint j = 0; j < slots->len; j++)
      g_hash_table_insert(targets, GSIZE_TO_POINTER(g_array_index(slots, guint64, j)),
                          (void *)&kCalls[i]);
  }
  add_stubs(library, ".plt", targets);
  add_stubs(library, ".plt.sec", targets);
  add_stubs(library, ".plt.got", targets);
  ElfSymbol symbol;
  for (size_t at = 0; elf_file_next_private_symbol(library, &at, &symbol);)
    if (symbol.defined && call_named(symbol.name))
      g_hash_table_insert(targets, GSIZE_TO_POINTER(symbol.address),
                          (void *)call_named(symbol.name));
  return targets;
}

static void scan_calls(ElfFile *library, Strings *evidence) {
  g_autoptr(GHashTable) targets = find_targets(library);
  size_t size = 0;
  const guint8 *code =
      g_hash_table_size(targets) ? (const guint8 *)elf_file_section(library, ".text", &size) : NULL;
  guint64 address = elf_file_section_address(library, ".text");
  for (size_t at = 1; at + 5 <= size; at++) {
    gboolean direct = code[at] == 0xe8 || code[at] == 0xe9;
    gboolean indirect = code[at - 1] == 0xff && (code[at] == 0x15 || code[at] == 0x25);
    const Call *call = direct || indirect
                           ? g_hash_table_lookup(targets, destination(code, address, at + 1))
                           : NULL;
    if (!call) continue;
    if (call->stream == NO_STREAM ||
        (call->stream == ON_STACK ? pushed_zero(code, at)
                                  : register_is_zero(code, at, call->stream)))
      strings_add_once(evidence, call->evidence);
  }
}

char *diagnose_default_stream(const char *path) {
  g_autoptr(ElfFile) library = elf_file_read(path, NULL);
  // What opkiln builds is fenced wherever it needs to be.
  if (!library || elf_file_section(library, ".opkiln.fences", NULL) ||
      elf_file_section(library, ".opkiln.images", NULL))
    return NULL;
  g_autoptr(Strings) evidence = strings_new();
  if (elf_file_machine(library) == EM_X86_64) scan_calls(library, evidence);
  g_autoptr(Strings) imports = elf_file_undefined(library);
  EACH (const char, name, imports) {
    const Call *call = call_named(name);
    if (call && call->stream == NO_STREAM) strings_add_once(evidence, call->evidence);
  }
  return evidence->len ? strings_join(evidence, ", and ") : NULL;
}

gboolean diagnose_is_unsafe_build(const char *path) {
  g_autoptr(ElfFile) library = elf_file_read(path, NULL);
  size_t size = 0;
  const char *mark = library ? elf_file_section(library, ".opkiln.fences", &size) : NULL;
  return mark && size == 1 && *mark == 1;
}
