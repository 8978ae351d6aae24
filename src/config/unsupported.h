/* Names that are reserved for features this version lacks. They are refused with a
 * message of their own, so that nobody takes a rule for enforced, or hunts for a typing slip. */
#ifndef CONFIG_UNSUPPORTED_H
#define CONFIG_UNSUPPORTED_H

#include "base/first.h"

/* Ignores case. `places` is a set of enum place. */
bool unsupported_name(unsigned places, const char *name);

#endif
