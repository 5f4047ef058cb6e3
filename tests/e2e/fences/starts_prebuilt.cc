extern "C" void register_prebuilt();

static const bool registered = (register_prebuilt(), true);
