/* Names as someone who writes a query should type them. No state. */
#ifndef SQL_SPELL_H
#define SQL_SPELL_H

#include "base/buf.h"
#include "sql/language.h"

/* Adds the name, in the dialect's usual quotes only if it needs them. */
void sql_spell_name(const struct sql_language *language, const char *name, struct buf *out);

#endif
