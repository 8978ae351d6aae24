/* The image data is one deflate block with the fixed codes of RFC 1951, section 3.2.6. */
#include "cli/png.h"

#include <string.h>

enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 257, /* 258 is allowed, but has a symbol of its own */
    ADLER_MODULUS = 65521,
};

struct deflater {
    struct buf *out;
    uint32_t bits; /* not yet written, the oldest lowest */
    unsigned bit_count;
    uint64_t sum, sum_of_sums; /* Adler-32 of the bytes so far */
};

static void add_number(struct buf *out, uint32_t number)
{
    const unsigned char bytes[] = { number >> 24, number >> 16, number >> 8, number };
    buf_add_bytes(out, bytes, sizeof bytes);
}

static void add_bits(struct deflater *deflater, unsigned bits, unsigned count)
{
    deflater->bits |= bits << deflater->bit_count;
    for (deflater->bit_count += count; deflater->bit_count >= 8; deflater->bit_count -= 8) {
        buf_add_char(deflater->out, (char)(deflater->bits & 0xFF));
        deflater->bits >>= 8;
    }
}

/* Unlike a number, a Huffman code starts with its highest bit. */
static void add_code(struct deflater *deflater, unsigned code, unsigned count)
{
    while (count-- > 0)
        add_bits(deflater, (code >> count) & 1, 1);
}

static void add_symbol(struct deflater *deflater, unsigned symbol)
{
    if (symbol < 144)
        add_code(deflater, 0x30 + symbol, 8);
    else if (symbol < 256)
        add_code(deflater, 0x190 + symbol - 144, 9);
    else if (symbol < 280)
        add_code(deflater, symbol - 256, 7);
    else
        add_code(deflater, 0xC0 + symbol - 280, 8);
}

/* Says that each of the next `length` bytes is that of the pixel before. */
static void add_run(struct deflater *deflater, size_t length)
{
    unsigned excess = (unsigned)length - SHORTEST_MATCH;
    unsigned extra_bits = 0;
    while (excess >> extra_bits >= 8)
        extra_bits++;
    add_symbol(deflater, FIRST_LENGTH_SYMBOL + 4 * extra_bits + (excess >> extra_bits));
    add_bits(deflater, excess & ((1U << extra_bits) - 1), extra_bits);
    add_code(deflater, PNG_PIXEL_SIZE - 1, 5);
}

static size_t run_length(const unsigned char *row, size_t at, size_t size)
{
    size_t end = at;
    while (at >= PNG_PIXEL_SIZE && end < size && end - at < LONGEST_MATCH &&
           row[end] == row[end - PNG_PIXEL_SIZE])
        end++;
    return end - at;
}

static void add_bytes(struct deflater *deflater, const unsigned char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t length = run_length(bytes, at, size);
        if (length >= SHORTEST_MATCH) {
            add_run(deflater, length);
            at += length;
        } else {
            add_symbol(deflater, bytes[at++]);
        }
    }
    for (size_t at = 0; at < size; at++) {
        deflater->sum += bytes[at];
        deflater->sum_of_sums += deflater->sum;
    }
    deflater->sum %= ADLER_MODULUS;
    deflater->sum_of_sums %= ADLER_MODULUS;
}

static void add_zlib_stream(struct buf *out, const unsigned char *pixels, size_t side)
{
    static const unsigned char no_filter = 0;
    struct deflater deflater = { .out = out, .sum = 1 };
    buf_add(out, "\x78\x01");
    add_bits(&deflater, 3, 3); /* the last block, with fixed codes */
    for (size_t y = 0; y < side; y++) {
        add_bytes(&deflater, &no_filter, 1);
        add_bytes(&deflater, pixels + y * side * PNG_PIXEL_SIZE, side * PNG_PIXEL_SIZE);
    }
    add_symbol(&deflater, END_OF_BLOCK);
    add_bits(&deflater, 0, (8 - deflater.bit_count) % 8);
    add_number(out, (uint32_t)(deflater.sum_of_sums << 16 | deflater.sum));
}

static uint32_t crc32_of(const char *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= (unsigned char)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320U : 0);
    }
    return ~crc;
}

/* `chunk` is a four-letter type and then its data. It is emptied for the next one. */
static void move_chunk(struct buf *out, struct buf *chunk)
{
    out->failed |= chunk->failed;
    if (out->failed)
        return;
    add_number(out, (uint32_t)(chunk->size - strlen("TYPE")));
    buf_add_bytes(out, chunk->bytes, chunk->size);
    add_number(out, crc32_of(chunk->bytes, chunk->size));
    buf_truncate(chunk, 0);
}

void png_write(struct buf *out, const unsigned char *pixels, size_t side)
{
    static const unsigned char eight_bit_rgb[] = { 8, 2, 0, 0, 0 };
    struct buf chunk = { .arena = out->arena };
    buf_add(out, "\x89PNG\r\n\x1A\n");

    buf_add(&chunk, "IHDR");
    add_number(&chunk, (uint32_t)side);
    add_number(&chunk, (uint32_t)side);
    buf_add_bytes(&chunk, eight_bit_rgb, sizeof eight_bit_rgb);
    move_chunk(out, &chunk);

    buf_add(&chunk, "IDAT");
    add_zlib_stream(&chunk, pixels, side);
    move_chunk(out, &chunk);

    buf_add(&chunk, "IEND");
    move_chunk(out, &chunk);
}
