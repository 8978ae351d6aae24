/* Finds the tokens of a file where libconfuse will find them, with their true lines. */
#ifndef CONFIG_TOKEN_H
#define CONFIG_TOKEN_H

#include "base/first.h"

/* Any other token is one character, which is also its kind. */
enum { TOKEN_END = 256, TOKEN_WORD, TOKEN_QUOTED, TOKEN_APPEND, TOKEN_FAULT };

struct token {
    int kind;
    char *start, *end; /* with its quotes */
    int line, end_line;
    const char *fault; /* for TOKEN_FAULT: what is wrong, and the mend */
};

/* Moves to the next token; start with `{ .end = text, .end_line = 1 }`. Overwrites the comments and
 * space that it passes with line ends, since libconfuse takes no comment inside a statement. */
void token_next(struct token *token);

/* The size of the white-space character, Unicode's included, that starts well-formed `text`; or 0.
 */
size_t token_space_size(const char *text);

#endif
