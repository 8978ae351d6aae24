/* Paints the demo's product pictures. Safe in any thread. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "base/buf.h"

/* Appends a PNG of `drawing`, a list of shapes as shop-pictures.sql describes it. False if that is
 * malformed. A lack of memory is noted in `png`, whose arena also holds the canvas. */
MUST_CHECK bool picture_paint(const char *drawing, struct buf *png);

#endif
