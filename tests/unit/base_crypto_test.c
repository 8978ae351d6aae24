#include "base_fixture.h"

#include "base/crypto.h"

#include <string.h>

static void random_ids_fill_their_size_and_differ(void **state)
{
    (void)state;
    char first[66];
    char second[66];
    for (size_t size = 1; size <= 65; size++) {
        assert_true(crypto_random_hex(first, size));
        assert_int_equal(strspn(first, "0123456789abcdef"), size - 1);
        assert_int_equal(first[size - 1], '\0');
    }
    assert_true(crypto_random_hex(second, 65));
    assert_string_not_equal(first, second);
    assert_false(crypto_random_hex(first, 0));
    assert_false(crypto_random_hex(first, 66));
}

static void the_digest_is_sha256(void **state)
{
    (void)state;
    char text[CRYPTO_DIGEST_TEXT_SIZE];
    assert_true(crypto_digest(BYTES("abc"), text));
    assert_string_equal(text, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static void only_equal_lists_share_a_digest(void **state)
{
    (void)state;
    static const struct {
        const char *items[2];
        size_t count;
    } lists[] = {
        { { "ab", "c" }, 2 }, { { "a", "bc" }, 2 }, { { "ab+c" }, 1 }, { { "c", "ab" }, 2 },
        { { "", "a" }, 2 },   { { NULL, "a" }, 2 }, { { "a" }, 1 },    { { "-" }, 1 },
        { { NULL }, 1 },      { { NULL }, 0 },
    };
    char a[CRYPTO_DIGEST_TEXT_SIZE];
    char b[CRYPTO_DIGEST_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_true(crypto_digest_list(lists[i].items, lists[i].count, a));
        for (size_t j = 0; j <= i; j++) {
            assert_true(crypto_digest_list(lists[j].items, lists[j].count, b));
            assert_int_equal(strcmp(a, b) == 0, i == j);
        }
    }
}

struct witness {
    const char *secret;
    char seen[8];
};

static void look_at_secret(void *object)
{
    struct witness *witness = object;
    memcpy(witness->seen, witness->secret, sizeof witness->seen);
}

static void a_secret_is_wiped_with_its_arena(void **state)
{
    (void)state;
    struct witness witness = { .seen = "unseen" };
    struct arena *arena = arena_new(KIB);
    /* The older cleanup runs after the wipe, and before the memory goes. */
    assert_non_null(arena_own(arena, &witness, look_at_secret));
    witness.secret = crypto_keep_secret(arena, "hunter2 and more", 7);
    assert_string_equal(witness.secret, "hunter2");
    arena_free(arena);
    assert_memory_equal(witness.seen, (char[8]){ 0 }, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(random_ids_fill_their_size_and_differ),
        BASE_TEST(the_digest_is_sha256),
        BASE_TEST(only_equal_lists_share_a_digest),
        BASE_TEST(a_secret_is_wiped_with_its_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
