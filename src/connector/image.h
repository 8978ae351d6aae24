/* What the bytes of an image say about it, without decoding any pixel. Any bytes are safe, and
 * there is no state. */
#ifndef CONNECTOR_IMAGE_H
#define CONNECTOR_IMAGE_H

#include "base/first.h"

struct image_extent {
    uint32_t width, height;
};

/* The media type of PNG, JPEG, GIF or WebP, by magic number; NULL for anything else. */
const char *image_media_type(const void *bytes, size_t size);

/* False unless the bytes are one of those four, with a size in pixels and not cut short. */
MUST_CHECK bool image_measure(const void *bytes, size_t size, struct image_extent *extent_out);

#endif
