#include "connector/image.h"

#include <string.h>

/* Reading past the end gives zeros, so that a walk need only check where it stops. */
struct file {
    const unsigned char *bytes;
    size_t size;
};

static uint32_t byte_at(struct file file, size_t at)
{
    return at < file.size ? file.bytes[at] : 0;
}

static uint32_t big_endian(struct file file, size_t at, size_t width)
{
    uint32_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | byte_at(file, at + i);
    return number;
}

static uint32_t little_endian(struct file file, size_t at, size_t width)
{
    uint32_t number = 0;
    while (width-- > 0)
        number = number << 8 | byte_at(file, at + width);
    return number;
}

static bool has(struct file file, size_t at, const char *mark)
{
    size_t size = strlen(mark);
    return at <= file.size && size <= file.size - at && memcmp(file.bytes + at, mark, size) == 0;
}

/* After the signature come chunks of length, name, data and checksum. */
static bool measure_png(struct file file, struct image_extent *extent)
{
    enum { FIRST_CHUNK = 8, NAME = 4, DATA = 8, FRAMING = 12 };
    if (!has(file, FIRST_CHUNK + NAME, "IHDR"))
        return false;
    extent->width = big_endian(file, FIRST_CHUNK + DATA, 4);
    extent->height = big_endian(file, FIRST_CHUNK + DATA + 4, 4);
    for (size_t at = FIRST_CHUNK; file.size - at >= FRAMING;) {
        size_t length = big_endian(file, at, 4);
        if (length > file.size - at - FRAMING)
            break;
        if (has(file, at + NAME, "IEND"))
            return true;
        at += FRAMING + length;
    }
    return false;
}

/* Three markers in the range of the frame headers mean something else. */
static bool starts_jpeg_frame(uint32_t marker)
{
    return marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

/* Segments are skipped whole, because one may hold a thumbnail with markers of its own. */
static bool measure_jpeg(struct file file, struct image_extent *extent)
{
    enum { ESCAPE = 0xFF, START_OF_SCAN = 0xDA };
    size_t at = 2;
    while (at < file.size) {
        uint32_t marker = byte_at(file, at + 1);
        if (byte_at(file, at) != ESCAPE || marker == ESCAPE || marker == 0) {
            at++; /* padding, which decoders pass over too */
            continue;
        }
        if (marker == START_OF_SCAN)
            break;
        if (starts_jpeg_frame(marker))
            *extent =
                (struct image_extent){ big_endian(file, at + 7, 2), big_endian(file, at + 5, 2) };
        at += 2 + big_endian(file, at + 2, 2);
    }
    while (at < file.size && !has(file, at, "\xFF\xD9"))
        at++;
    return at < file.size;
}

static size_t gif_palette_size(uint32_t flags)
{
    return (flags & 0x80) != 0 ? (size_t)6 << (flags & 7) : 0;
}

/* Each extension and frame ends in a run of counted pieces. */
static bool measure_gif(struct file file, struct image_extent *extent)
{
    enum { HEADER = 13, EXTENSION_HEADER = 2, FRAME_HEADER = 10 };
    *extent = (struct image_extent){ little_endian(file, 6, 2), little_endian(file, 8, 2) };
    size_t at = HEADER + gif_palette_size(byte_at(file, 10));
    while (has(file, at, "!") || has(file, at, ",")) {
        at += has(file, at, "!")
                  ? EXTENSION_HEADER
                  : FRAME_HEADER + gif_palette_size(byte_at(file, at + FRAME_HEADER - 1)) + 1;
        while (byte_at(file, at) != 0)
            at += 1 + byte_at(file, at);
        at++;
    }
    return has(file, at, ";");
}

/* The first chunk is lossy, lossless or extended, and each packs the size in its own way. */
static bool measure_webp(struct file file, struct image_extent *extent)
{
    enum { RIFF_HEADER = 8, CHUNK = 12, DATA = 20, LOW_14_BITS = 0x3FFF };
    if (has(file, CHUNK, "VP8 ")) {
        extent->width = little_endian(file, DATA + 6, 2) & LOW_14_BITS;
        extent->height = little_endian(file, DATA + 8, 2) & LOW_14_BITS;
    } else if (has(file, CHUNK, "VP8L")) {
        uint32_t packed = little_endian(file, DATA + 1, 4);
        extent->width = (packed & LOW_14_BITS) + 1;
        extent->height = (packed >> 14 & LOW_14_BITS) + 1;
    } else if (has(file, CHUNK, "VP8X")) {
        extent->width = little_endian(file, DATA + 4, 3) + 1;
        extent->height = little_endian(file, DATA + 7, 3) + 1;
    }
    return little_endian(file, 4, 4) <= file.size - RIFF_HEADER;
}

static const struct format {
    const char *media_type;
    const char *magic;
    const char *form; /* what stands at byte 8, or NULL */
    bool (*measure)(struct file, struct image_extent *);
} formats[] = {
    { "image/png", "\x89PNG\r\n\x1A\n", NULL, measure_png },
    { "image/jpeg", "\xFF\xD8\xFF", NULL, measure_jpeg },
    { "image/gif", "GIF87a", NULL, measure_gif },
    { "image/gif", "GIF89a", NULL, measure_gif },
    { "image/webp", "RIFF", "WEBP", measure_webp },
};

static const struct format *sniff(struct file file)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (has(file, 0, format->magic) && (format->form == NULL || has(file, 8, format->form)))
            return format;
    return NULL;
}

const char *image_media_type(const void *bytes, size_t size)
{
    const struct format *format = sniff((struct file){ bytes, size });
    return format != NULL ? format->media_type : NULL;
}

bool image_measure(const void *bytes, size_t size, struct image_extent *extent_out)
{
    const struct file file = { bytes, size };
    const struct format *format = sniff(file);
    *extent_out = (struct image_extent){ 0 };
    return format != NULL && format->measure(file, extent_out) && extent_out->width > 0 &&
           extent_out->height > 0;
}
