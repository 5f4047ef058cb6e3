// What a build refuses. docs/reliability.md lists the same figures.
#pragma once

#define LIMIT_SOURCE_BYTES (32 << 20)
#define LIMIT_UNIT_TOKENS (8 << 20)
#define LIMIT_NESTING 200
#define LIMIT_LIBRARY_FILES 2000
#define LIMIT_FOLDER_ENTRIES 200000
#define LIMIT_COMPILE_SECONDS 1800
#define LIMIT_PROBE_SECONDS 120
#define LIMIT_OUTPUT_BYTES (4 << 20)
#define LIMIT_CONNECTIONS 512
#define LIMIT_SILENCE_SECONDS 10
#define LIMIT_UPGRADE_SECONDS 60
#define LIMIT_IDLE_REQUESTS 16
