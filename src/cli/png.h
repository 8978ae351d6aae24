/* Just enough of a PNG writer for the demo's pictures. Safe in any thread. */
#ifndef CLI_PNG_H
#define CLI_PNG_H

#include "base/buf.h"

enum { PNG_PIXEL_SIZE = 3 };

/* Appends a square image to `out`, which notes a lack of memory. Borrows `pixels`: `side` rows of
 * `side` pixels, each a byte of red, green and blue. Only runs of one colour are compressed. */
void png_write(struct buf *out, const unsigned char *pixels, size_t side);

#endif
