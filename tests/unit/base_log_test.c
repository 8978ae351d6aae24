/* Errors, and the log lines that they end up in. */
#include "base_fixture.h"

#include "base/log.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void start_line(struct log_line *line, enum log_level threshold)
{
    unlink(path_in_folder("log"));
    assert_true(log_open(path_in_folder("log"), threshold));
    log_begin(line, LOG_LEVEL_INFO, "test", "r1");
}

/* Writes the line, and returns what follows the fields that every line has. */
static const char *finish_line(struct log_line *line)
{
    log_end(line);
    const char *common =
        arena_printf(test_arena, "Z level=info event=test request=r1 pid=%ld", (long)getpid());
    const char *found = strstr(contents_of(path_in_folder("log")), common);
    assert_non_null(found);
    return found + strlen(common);
}

static const char *logged(const char *value)
{
    struct log_line line;
    start_line(&line, LOG_LEVEL_INFO);
    log_text(&line, "v", value);
    return finish_line(&line);
}

static void a_value_cannot_forge_a_field_or_a_line(void **state)
{
    (void)state;
    assert_string_equal(logged("ann@example.org"), " v=ann@example.org\n");
    assert_string_equal(logged(NULL), "\n");
    assert_string_equal(logged(""), " v=\"\"\n");
    assert_string_equal(logged("user=bob"), " v=\"user=bob\"\n");
    assert_string_equal(logged("\" user=\\"), " v=\"\\\" user=\\\\\"\n");
    assert_string_equal(logged("x\r\ny"), " v=\"x\\x0d\\x0ay\"\n");
}

static void a_value_cannot_drive_a_terminal(void **state)
{
    (void)state;
    assert_string_equal(logged("Łódź 😀"), " v=\"Łódź 😀\"\n");
    assert_string_equal(logged("\x1b[2J\x7f"), " v=\"\\x1b[2J\\x7f\"\n");
    assert_string_equal(logged("\xC2\x9B"), " v=\"\\xc2\\x9b\"\n");
    assert_string_equal(logged("\xFFz\xE2\x82"), " v=\"\\xffz\\xe2\\x82\"\n");
}

static void a_long_value_is_cut_between_characters(void **state)
{
    (void)state;
    static const char *const pieces[] = { "x", "\"", "\n", "€", "😀" };
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        const char *fields = logged(repeated(pieces[i], 2000));
        size_t size = strlen(fields);
        assert_in_range(size, 700, 720);
        assert_true(text_is_clean(fields, size));
        assert_string_equal(fields + size - 5, "...\"\n");
    }
}

static void a_full_line_drops_whole_fields(void **state)
{
    (void)state;
    const char *value = repeated("x", 650);
    struct log_line line;
    start_line(&line, LOG_LEVEL_INFO);
    for (int i = 0; i < 6; i++)
        log_text(&line, "v", value);
    log_number(&line, "ms", -5);
    const char *kept = repeated(arena_printf(test_arena, " v=%s", value), 4);
    assert_string_equal(finish_line(&line), arena_printf(test_arena, "%s ms=-5\n", kept));
}

static void lines_below_the_threshold_are_not_written(void **state)
{
    (void)state;
    struct log_line line;
    start_line(&line, LOG_LEVEL_WARNING);
    log_end(&line);
    assert_string_equal(contents_of(path_in_folder("log")), "");
}

static const char *logged_error(enum error_code code, enum log_level threshold)
{
    struct error err;
    error_set(&err, code, "ours");
    error_detail(&err, "22003");
    error_data_detail(&err, "cell");
    struct log_line line;
    start_line(&line, threshold);
    log_error(&line, &err);
    return finish_line(&line);
}

static void quoted_data_reaches_only_the_debug_log(void **state)
{
    (void)state;
    assert_string_equal(logged_error(ERROR_UNAVAILABLE, LOG_LEVEL_INFO),
                        " code=unavailable error=ours detail=22003\n");
    assert_string_equal(logged_error(ERROR_INVALID_REQUEST, LOG_LEVEL_INFO),
                        " code=invalid-request detail=22003\n");
    assert_string_equal(logged_error(ERROR_INVALID_REQUEST, LOG_LEVEL_DEBUG),
                        " code=invalid-request error=ours detail=22003 data-detail=cell\n");
}

static void an_error_is_valid_text_however_it_is_cut(void **state)
{
    (void)state;
    struct error err;
    error_set(&err, ERROR_DENIED, "%s", "x\xFFy");
    assert_string_equal(err.message, "x?y");
    error_set(&err, ERROR_DENIED, "%s", repeated("€", 400));
    assert_string_equal(err.message, arena_printf(test_arena, "%s?", repeated("€", 170)));
}

static void setting_an_error_clears_the_last_but_may_quote_it(void **state)
{
    (void)state;
    struct error err;
    error_set(&err, ERROR_PROVIDER, "inner");
    error_errno(&err, ENOENT);
    assert_string_equal(err.detail, strerror(ENOENT));
    err.retryable = true;
    error_set(&err, ERROR_INTERNAL, "outer: %s", err.message);
    assert_string_equal(err.message, "outer: inner");
    assert_string_equal(err.detail, "");
    assert_false(err.retryable);
}

static void a_detail_may_quote_itself(void **state)
{
    (void)state;
    struct error err;
    error_set(&err, ERROR_INTERNAL, "ours");
    error_detail(&err, "refused");
    error_detail(&err, "state-dir: %s", err.detail);
    assert_string_equal(err.detail, "state-dir: refused");
}

static void every_code_has_a_name(void **state)
{
    (void)state;
    for (enum error_code code = ERROR_INTERNAL; code <= ERROR_OUTCOME_UNKNOWN; code++)
        assert_non_null(error_name(code));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(a_value_cannot_forge_a_field_or_a_line),
        BASE_TEST(a_value_cannot_drive_a_terminal),
        BASE_TEST(a_long_value_is_cut_between_characters),
        BASE_TEST(a_full_line_drops_whole_fields),
        BASE_TEST(lines_below_the_threshold_are_not_written),
        BASE_TEST(quoted_data_reaches_only_the_debug_log),
        BASE_TEST(an_error_is_valid_text_however_it_is_cut),
        BASE_TEST(setting_an_error_clears_the_last_but_may_quote_it),
        BASE_TEST(a_detail_may_quote_itself),
        BASE_TEST(every_code_has_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
