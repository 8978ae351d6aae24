/* The part of a connection's semantics that one caller may know of. Safe in any thread. */
#ifndef DATA_GLOSSARY_H
#define DATA_GLOSSARY_H

#include "data/data.h"

/* Leaves out each table, join, metric, meaning and golden query that would name something that the
 * access cannot see, and each synonym left with no meaning. It depends on the caller's roles and
 * `withheld` alone, and touches no database. The arena owns the lists, which borrow from the
 * schema. */
MUST_CHECK bool glossary_for(const struct data_access *access, size_t connection,
                             struct arena *arena, struct semantics *glossary_out,
                             struct error *err);

#endif
