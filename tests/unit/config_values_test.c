#include "config_fixture.h"

#include <stdlib.h>
#include <string.h>

#define IN_AUTH(text) SHOP "auth { mode = remote-user " text " }"

static void has_defaults(void **state)
{
    (void)state;
    const struct config *config = load_clean(AUTH SHOP);
    assert_string_equal(config->state_dir, LOCALSTATEDIR "/lib/tablechat");
    assert_null(config->mount);
    assert_null(config->log_file);
    assert_int_equal(config->log_level, LOG_LEVEL_INFO);
    assert_string_equal(config->model.provider, "anthropic");
    assert_string_equal(config->model.name, "claude-opus-5-6");
    assert_string_equal(config->model.base_url, "https://api.anthropic.com");
    assert_int_equal(config->model.max_tokens, 16000);
    assert_int_equal(config->model.context_tokens, 200000);
    assert_int_equal(config->model.timeout, 120);
    assert_int_equal(config->auth.mode, AUTH_NONE);
    assert_int_equal(config->chat.history_limit, 50);
    assert_int_equal(config->chat.max_tool_iterations, 8);
    assert_int_equal(config->chat.explore_row_cap, 50);
    assert_int_equal(config->chat.explore_payload_char_cap, 20000);
    assert_int_equal(config->chat.max_streams, 32);
    assert_int_equal(config->chat.max_streams_per_user, 8);
    assert_int_equal(config->chat.heartbeat, 10);
    assert_false(config->chat.shared_conversations);
    assert_int_equal(config->sql.timeout, 30);
    assert_int_equal(config->connections[0].pool_size, 8);
    assert_null(config->connections[0].dialect);
}

static void openai_has_defaults_of_its_own(void **state)
{
    (void)state;
    setenv("ANTHROPIC_API_KEY", "another's", 1);
    unsetenv("OPENAI_API_KEY");
    const struct config_model *model =
        &load_clean(AUTH SHOP "model { provider = OpenAI name = a }")->model;
    assert_string_equal(model->base_url, "https://api.openai.com/v1");
    assert_string_equal(model->max_tokens_field, "max_completion_tokens");
    assert_true(model->api_key_missing);

    setenv("OPENAI_API_KEY", "outer", 1);
    model = &load_clean(AUTH SHOP "model { provider = openai name = a context-tokens = 4096\n"
                                  "  base-url = 'http://localhost:11434/v1/' }")
                 ->model;
    assert_string_equal(model->api_key, "outer");
    assert_string_equal(model->max_tokens_field, "max_tokens");
    assert_int_equal(model->max_tokens, 1024);
}

static void stores_values_in_normal_form(void **state)
{
    (void)state;
    const struct config *config =
        load_clean("mount = '/a/b//' log-level = Warning\n"
                   "model { base-url = 'HTTP://[::1]:8/x/' timeout = 7 } sql { timeout = 9 }\n"
                   "chat { shared-conversations = true }\n"
                   "auth { mode = remote-user tenant-variable = REDIRECT_OU\n"
                   "  allowed-origins = {'HTTPS://App.Example:443/', 'http://a.example:8080'}\n"
                   "  user ann { tenant = a } user Ann { tenant = b roles = {x, y} } }\n" SHOP
                   "connection crm { odbc = b dialect = MySQL\n"
                   "  join j { from = {a.x, a.y} to = {s.b.x, s.b.y} }\n"
                   "  join k { from = a.x to = b.x cardinality = one-to-one } }");
    assert_string_equal(config->mount, "/a/b");
    assert_int_equal(config->log_level, LOG_LEVEL_WARNING);
    assert_string_equal(config->model.base_url, "http://[::1]:8/x");
    assert_int_equal(config->model.timeout, 7);
    assert_int_equal(config->sql.timeout, 9);
    assert_true(config->chat.shared_conversations);
    assert_int_equal(config->auth.mode, AUTH_REMOTE_USER);
    assert_string_equal(config->auth.allowed_origins.items[0], "https://app.example");
    assert_string_equal(config->auth.allowed_origins.items[1], "http://a.example:8080");
    assert_string_equal(config_find_user(config, "ann")->tenant, "a");
    assert_string_equal(config_find_user(config, "Ann")->roles.items[1], "y");
    assert_null(config_find_user(config, "ANN"));

    const struct config_connection *crm = &config->connections[1];
    assert_string_equal(crm->name, "crm");
    assert_string_equal(crm->dialect, "mysql");
    assert_int_equal(crm->join_count, 2);
    assert_string_equal(crm->joins[0].origin, "join \"j\"");
    assert_string_equal(crm->joins[0].to.items[1], "s.b.y");
    assert_int_equal(crm->joins[0].cardinality, MANY_TO_ONE);
    assert_int_equal(crm->joins[1].cardinality, ONE_TO_ONE);

    assert_string_equal(load_clean(AUTH SHOP "mount = /")->mount, "");
}

static void refuses_bad_values(void **state)
{
    (void)state;
    static const struct refusal cases[] = {
        { SHOP, "main.conf: auth: mode is required" },
        { AUTH, "connection is required" },
        { AUTH "connection shop {}", ":2: connection \"shop\": odbc is required" },
        { SHOP "auth { mode = basic }", "write remote-user, none or jwt" },
        { AUTH SHOP "chat { heartbeat = 010 }", "decimal number from 1 to 3600" },
        { AUTH SHOP "chat { heartbeat = 0x10 }", "decimal" },
        { AUTH SHOP "chat { heartbeat = 10s }", "decimal" },
        { AUTH SHOP "chat { heartbeat = -1 }", "from 1 to 3600" },
        { AUTH SHOP "chat { heartbeat = 3601 }", "from 1 to 3600" },
        { AUTH SHOP "chat { heartbeat = 4294967306 }", "from 1 to 3600" },
        { AUTH SHOP "model { max-tokens = 16,000 }", "separator" },
        { AUTH SHOP "chat { shared-conversations = maybe }", "true or false" },
        { AUTH SHOP "model { context-tokens = 900 max-tokens = 900 }",
          "max-tokens (900) leaves no room" },
        { AUTH SHOP "model { provider = openai }", "name is required with provider = openai" },
        { AUTH SHOP "model { provider = openai name = a base-url = 'http://a/chat/completions' }",
          "must stop before /chat/completions" },
        { SHOP "auth { mode = jwt }", "exactly one of jwt-secret" },
        { SHOP "auth { mode = jwt jwt-secret = a jwt-public-key-file = b }", "exactly one of" },
        { SHOP "auth { mode = jwt jwt-secret = 0123456789abcdef0123456789abcde }", "32 bytes" },
        { SHOP "auth { mode = jwt jwt-secret = '-----BEGIN PUBLIC KEY----- MFkwEwYHKoZIzj0CAQYI' }",
          "anyone could sign" },
        { SHOP "auth { mode = jwt jwks-url = 'http://id.example/keys' }", "must be an https URL" },
        { SHOP "auth { mode = jwt jwks-url = 'http://localhost:1@id.example/' }", "an https URL" },
        { SHOP "auth { mode = jwt jwks-url = 'http://localhost.id.example/' }", "an https URL" },
        { SHOP "auth { mode = remote-user audience = a }", "audience works only with mode = jwt" },
        { SHOP "auth { mode = none login-url = 'javascript:go()' }", "or a path that starts" },
        { AUTH SHOP "model { stream-usage = false }", "works only with provider = openai" },
        { AUTH SHOP "model { api-version = 'a&b' }", "may hold only ASCII letters" },
        { AUTH SHOP "model { base-url = 'file:///a' }", "http or https" },
        { AUTH SHOP "model { base-url = 'example.com' }", "http or https" },
        { AUTH SHOP "model { base-url = 'https://' }", "http or https" },
        { AUTH SHOP "model { base-url = 'https://a.example?b' }", "no query" },
        { AUTH SHOP "model { api-key = \"a\\nb\" }", "control character" },
        { AUTH SHOP "model { ca-file = absent.pem }", "ca-file does not name a file" },
        { AUTH SHOP "mount = chat", "\"/_chat\"" },
        { AUTH SHOP "state-dir = ~/state", "only a shell expands" },
        { IN_AUTH("allowed-origins = '*'"), "no path or wildcard" },
        { IN_AUTH("allowed-origins = 'https://a.example/b'"), "no path or wildcard" },
        { IN_AUTH("tenant-variable = HTTP_X_TENANT"), "the client controls" },
        { IN_AUTH("tenant-variable = http_x_tenant"), "the client controls" },
        { IN_AUTH("tenant-variable = QUERY_STRING"), "the client controls" },
        { IN_AUTH("tenant-variable = REDIRECT_URL"), "the client controls" },
        { IN_AUTH("roles-variable = REDIRECT_REDIRECT_HTTP_ROLES"), "the client controls" },
        { IN_AUTH("roles-variable = $ROLES"), "bare name" },
        { AUTH SHOP "key pii {}", "key \"pii\": secret is required" },
        { AUTH SHOP "key pii { secret = 'c2hvcnQ=' }", "32 bytes in base64; make one with" },
        { AUTH SHOP "key pii { secret = 'not base64' }", "32 bytes in base64" },
        { AUTH SHOP "plugin weather {}", "plugin \"weather\": path is required" },
        { IN_SHOP("dialect = oracle"), "sqlserver or generic" },
        { IN_SHOP("join j { from = a.x }"), "join \"j\": to is required" },
        { IN_SHOP("join j { from = a.x to = x }"), "with its table" },
        { IN_SHOP("join j { from = a.x to = {b.x, b.y} }"), "as many on each side" },
    };
    assert_refusals(cases, COUNT_OF(cases));
}

static void leaves_out_a_broken_join(void **state)
{
    (void)state;
    const struct config *config =
        load_text(IN_SHOP("join j { from = a.x } join k { from = a.x to = b.x }"));
    assert_int_equal(config->connections[0].join_count, 1);
    assert_string_equal(config->connections[0].joins[0].name, "k");
}

static void reads_keys_and_plugins(void **state)
{
    (void)state;
    write_text("pii.key", "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=\n");
    const struct config *config =
        load_text(AUTH SHOP "key pii { secret-file = pii.key } key weak { secret = hunter22 }\n"
                            "plugin broken {} plugin weather { path = weather.so }");
    assert_int_equal(fixture.problems.errors, 2);
    assert_null(strstr(fixture.messages, "hunter22"));
    assert_memory_equal(config->keys[0].secret, "0123456789abcdef0123456789abcdef", 32);
    assert_int_equal(config->plugin_count, 1);
    assert_string_equal(config->plugins[0].name, "weather");
    assert_string_equal(config->plugins[0].path, fixture_path("weather.so"));
}

static void finds_the_api_key(void **state)
{
    (void)state;
    const char *other_url = AUTH SHOP "model { base-url = 'http://127.0.0.1:1' }";
    const char *own_url = AUTH SHOP "model { base-url = 'https://api.anthropic.com/' }";
    assert_true(load_clean(own_url)->model.api_key_missing);
    assert_false(load_clean(other_url)->model.api_key_missing);
    setenv("ANTHROPIC_API_KEY", "", 1);
    assert_true(load_clean(AUTH SHOP)->model.api_key_missing);

    setenv("ANTHROPIC_API_KEY", "outer", 1);
    assert_string_equal(load_clean(AUTH SHOP)->model.api_key, "outer");
    assert_false(load_clean(AUTH SHOP)->model.api_key_missing);
    assert_string_equal(load_clean(AUTH SHOP "model { api-key = inner }")->model.api_key, "inner");

    setenv("ANTHROPIC_API_KEY", "outer\r\nHost: b", 1);
    assert_null(load_text(AUTH SHOP)->model.api_key);
    assert_said("ANTHROPIC_API_KEY holds a space, a control character");
}

static void locates_the_file(void **state)
{
    (void)state;
    setenv("TABLECHAT_CONFIG", "b.conf", 1);
    assert_string_equal(config_locate("a.conf"), "a.conf");
    assert_string_equal(config_locate(NULL), "b.conf");
    unsetenv("TABLECHAT_CONFIG");
    assert_string_equal(config_locate(NULL), SYSCONFDIR "/tablechat.conf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIG_TEST(has_defaults),
        CONFIG_TEST(openai_has_defaults_of_its_own),
        CONFIG_TEST(stores_values_in_normal_form),
        CONFIG_TEST(refuses_bad_values),
        CONFIG_TEST(leaves_out_a_broken_join),
        CONFIG_TEST(reads_keys_and_plugins),
        CONFIG_TEST(finds_the_api_key),
        CONFIG_TEST(locates_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
