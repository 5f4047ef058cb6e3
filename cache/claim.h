// Locks by name, within this process. Slow work holds the claim on just what it changes, so a disk
// or a server that stalls delays nobody who wants something else.
#pragma once

#include <glib.h>

typedef char Claim;

// Waits until no other thread has `name`.
Claim *claim_take(const char *name);
// Likewise, but returns NULL after `microseconds`.
Claim *claim_take_within(const char *name, gint64 microseconds);
void claim_release(Claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, claim_release)
