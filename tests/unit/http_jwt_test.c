#include "http/jwt.h"

#include "base_fixture.h"

#include <stdlib.h>
#include <string.h>

#define EXPIRY INT64_C(4102444800)

static const char token[] = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJ1MSIsImV4cCI6NDEwMjQ0NDgwMH0."
                            "jLClxF_wqe4j67qoTXcceqjbLrB323Y3cEfABXSxrF4";

/* The copy has no NUL after it, so that a sanitizer sees any read past its end. */
static bool admits(const char *bytes, size_t size, int64_t now, struct error *err)
{
    static const struct config_jwt settings = { .tenant_claim = "t", .roles_claim = "r" };
    struct arena *arena = arena_new(MIB);
    char *copy = arena_own(arena, malloc(size > 0 ? size : 1), free);
    const struct signature_key *key =
        signature_secret_key(arena, "0123456789abcdef0123456789abcdef");
    struct jwt jwt;
    struct caller caller;
    memcpy(copy, bytes, size);
    bool admitted = jwt_parse(arena, copy, size, &jwt, err) &&
                    jwt_check_signature(&jwt, key, err) &&
                    jwt_read_caller(&jwt, &settings, now, arena, &caller, err);
    if (admitted)
        assert_string_equal(caller.user, "u1");
    else
        assert_int_equal(err->code, ERROR_UNAUTHENTICATED);
    arena_free(arena);
    return admitted;
}

static void lasts_until_the_leeway_has_passed(void **state)
{
    (void)state;
    struct error err;
    assert_true(admits(BYTES(token), EXPIRY + JWT_LEEWAY - 1, &err));
    assert_false(admits(BYTES(token), EXPIRY + JWT_LEEWAY, &err));
}

static void no_byte_can_be_changed_or_cut(void **state)
{
    (void)state;
    struct error err;
    char changed[sizeof token];
    for (size_t at = 0; at < strlen(token); at++) {
        assert_false(admits(token, at, 0, &err));
        memcpy(changed, token, sizeof token);
        for (int byte = 0; byte < 256; byte++) {
            changed[at] = (char)byte;
            assert_int_equal(admits(BYTES(changed), 0, &err), changed[at] == token[at]);
        }
    }
}

static void length_is_capped(void **state)
{
    (void)state;
    struct error err;
    assert_false(admits(repeated("a", JWT_LONGEST + 1), JWT_LONGEST + 1, 0, &err));
    assert_non_null(strstr(err.detail, "over 16 KiB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(lasts_until_the_leeway_has_passed),
        BASE_TEST(no_byte_can_be_changed_or_cut),
        BASE_TEST(length_is_capped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
