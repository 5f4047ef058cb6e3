wire_parts = declare_dependency(
  sources: build_id,
  include_directories: include_directories('../..'),
  dependencies: [glib, jansson],
)
wire = declare_dependency(
  link_with: static_library(
    'wire',
    files('endpoint.c', 'fault.c', 'text.c', 'wire.c'),
    dependencies: wire_parts,
  ),
  dependencies: wire_parts,
)
