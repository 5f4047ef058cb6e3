// Turns bytes into tokens. It accepts any input: what is not C++ is left for the compiler to name.
#pragma once

#include "ops/split/token.h"

// Token texts are kept in `pool`. Comments, a byte order mark and line continuations are dropped;
// lines may end in LF, CRLF or CR.
Tokens *lexer_run(const char *bytes, size_t size, const char *file, GStringChunk *pool);
// Likewise for a text of any size. Fails, before it spends the memory, where there are too many.
Tokens *lexer_read(const char *bytes, size_t size, const char *file, GStringChunk *pool,
                   GError **error);
// Appends the #line directive that makes the next line `line` of `file`.
void lexer_write_line(GString *out, const char *file, guint32 line);
