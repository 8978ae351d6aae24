/* The allow-list of functions. Constant, so any thread may use it. */
#ifndef SQL_FUNCTION_H
#define SQL_FUNCTION_H

#include "sql/language.h"

enum sql_function_kind {
    FUNCTION_SCALAR,    /* and whatever a connection adds, even with an aggregate's clauses */
    FUNCTION_AGGREGATE, /* SQLite's MIN and MAX of several arguments are scalar */
    FUNCTION_WINDOW,    /* needs OVER */
    FUNCTION_TABLE,     /* gives rows; PostgreSQL also takes it in a select list */
    FUNCTION_GROUPING,  /* ROLLUP, CUBE and GROUPING SETS */
};

struct sql_function {
    const char *name; /* printed as it is: in upper case, or as a connection lists it */
    enum sql_function_kind kind;
    /* A table function's columns, joined by commas. NULL for one column, named after the alias or
     * else the function. */
    const char *columns;
};

#endif
