/* The printer's state, and the steps that its files share. Private to sql/. */
#ifndef SQL_PRINTER_H
#define SQL_PRINTER_H

#include "base/buf.h"
#include "sql/hazard.h"
#include "sql/print.h"
#include "sql/shortcut.h"

struct printer {
    enum sql_dialect dialect;
    const struct sql_query *statement;
    struct buf text; /* its `failed` stands for any lack of memory */
    size_t printed;  /* in earlier pieces */

    /* Only when scoping */
    bool scopes;
    size_t row_limit;
    enum sql_hazard hazard;
    const struct sql_shortcuts *shortcuts;
    struct sql_piece *pieces;
    size_t piece_count;

    /* Only when keeping decimals exact */
    struct sql_amounts *amounts;
    const struct sql_expr *in_units; /* the argument of the sum being printed */
    int unit_scale;
    bool meets_timestamp; /* within a comparison that has a timestamp column on one side */

    bool names_outputs;             /* an alias is printed as one, and not written out */
    const struct sql_expr *subject; /* of the shortcut being printed, which stands for: */
    const char *subject_name;
};

/* True once printing has failed or grown too long. An alias is printed as its expression at each
 * use, which can grow exponentially. */
bool print_gave_up(const struct printer *printer);

void print_text(struct printer *printer, const char *text);
void print_name(struct printer *printer, const char *name);
void print_output_name(struct printer *printer, const struct sql_query *query, size_t index);
void print_expr(struct printer *printer, const struct sql_expr *expr);
void print_window(struct printer *printer, const struct sql_window *window);
void print_source(struct printer *printer, const struct sql_source *source);
void print_source_column(struct printer *printer, const struct sql_source *source, size_t index);
void print_query(struct printer *printer, const struct sql_query *query);

/* print_expr() is the first if there are `amounts`, else the second: the node as it was written. */
void print_exact(struct printer *printer, const struct sql_expr *expr);
void print_node(struct printer *printer, const struct sql_expr *expr);

/* Each prints nothing for an empty list. With `by_position`, an output is printed as its number. */
void print_list(struct printer *printer, const char *before, struct sql_list list,
                bool by_position);
void print_group(struct printer *printer, const char *before, struct sql_list keys);
void print_order(struct printer *printer, const char *before, struct sql_order order,
                 bool by_position);

/* Ends the piece, to leave room for the table's scope. */
void print_piece(struct printer *printer, const struct table *table);

#endif
