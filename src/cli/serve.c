/* tablechat serve: the responder behind a private lighttpd on loopback, until it is stopped.
 * Both inherit this process's environment, so no secret is written anywhere. */
#include "cli/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/children.h"
#include "cli/listener.h"
#include "cli/setup.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_PORT = 8080, START_LIMIT_MS = 60000, PAUSE_MS = 50 };

struct site {
    struct arena *arena;
    const char *user;
    bool has_model;
    uint16_t port;
    const char *lighttpd, *responder;
    const char *folder; /* private and temporary; holds the next two */
    const char *socket_path, *lighttpd_config;
    struct children children;
};

static bool is_program(const char *path)
{
    struct stat status;
    return path != NULL && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           access(path, X_OK) == 0;
}

/* Looks in each of the colon-separated `folders`. */
static const char *find_program(struct arena *arena, const char *name, const char *folders)
{
    struct strings list;
    if (folders == NULL || !text_split(arena, folders, ':', &list))
        return NULL;
    for (size_t i = 0; i < list.count; i++) {
        const char *folder = *list.items[i] != '\0' ? list.items[i] : ".";
        const char *path = arena_printf(arena, "%s/%s", folder, name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

static bool find_lighttpd(struct site *site, struct error *err)
{
    site->lighttpd = find_program(site->arena, "lighttpd", getenv("PATH"));
    if (site->lighttpd == NULL)
        site->lighttpd = find_program(site->arena, "lighttpd", "/usr/local/sbin:/usr/sbin:/sbin");
    return site->lighttpd != NULL ||
           fail(err, ERROR_CONFIGURATION,
                "serve needs lighttpd, which is neither on PATH nor in an sbin folder; "
                "on Debian, run: apt-get install lighttpd");
}

/* Beside this program comes first, so that a build folder does not run an installed copy. */
static bool find_responder(struct site *site, const char *program, struct error *err)
{
    if (strchr(program, '/') == NULL)
        program = find_program(site->arena, program, getenv("PATH"));
    char *self = program != NULL ? arena_own(site->arena, realpath(program, NULL), free) : NULL;
    if (self != NULL) {
        int folder_size = (int)(strrchr(self, '/') - self);
        site->responder = arena_printf(site->arena, "%.*s/tablechat.fcgi", folder_size, self);
    }
    if (!is_program(site->responder))
        site->responder = PKGLIBEXECDIR "/tablechat.fcgi";
    return is_program(site->responder) ||
           fail(err, ERROR_CONFIGURATION,
                "could not find tablechat.fcgi beside this program or in %s; run make install",
                PKGLIBEXECDIR);
}

static bool make_folder(struct site *site, struct error *err)
{
    const char *named = getenv("TMPDIR");
    if (named == NULL || *named == '\0')
        named = "/tmp";
    const char *parent = arena_own(site->arena, realpath(named, NULL), free);
    char *pattern =
        parent != NULL ? arena_printf(site->arena, "%s/tablechat-XXXXXX", parent) : NULL;
    site->folder = pattern != NULL ? mkdtemp(pattern) : NULL;
    if (site->folder == NULL)
        return fail(err, ERROR_INTERNAL, "could not make a folder in %s: %s; set TMPDIR to another",
                    named, strerror(errno));
    site->socket_path = arena_printf(site->arena, "%s/socket", site->folder);
    site->lighttpd_config = arena_printf(site->arena, "%s/lighttpd.conf", site->folder);
    return (site->socket_path != NULL && site->lighttpd_config != NULL) || fail_memory(err);
}

static void remove_folder(const struct site *site)
{
    if (site->socket_path != NULL)
        unlink(site->socket_path);
    if (site->lighttpd_config != NULL)
        unlink(site->lighttpd_config);
    if (site->folder != NULL)
        rmdir(site->folder);
}

static bool start_responder(struct site *site, struct error *err)
{
    int socket = listener_open_path(site->socket_path);
    if (socket < 0)
        return fail(err, ERROR_INTERNAL, "could not make a socket in %s: %s; set TMPDIR to another",
                    site->folder, strerror(errno));
    const char *const argv[] = { site->responder, NULL };
    bool ok = children_start(&site->children, argv, socket, SOCKET_AS_FASTCGI, err);
    close(socket);
    return ok;
}

static bool configure_lighttpd(const struct site *site, struct error *err)
{
    const char *text = setup_text("serve-lighttpd.conf");
    if (!file_replace(site->lighttpd_config, text, strlen(text)))
        return fail(err, ERROR_INTERNAL, "could not write %s: %s", site->lighttpd_config,
                    strerror(errno));
    const char *port = arena_printf(site->arena, "%d", site->port);
    return (port != NULL && setenv("SERVE_PORT", port, 1) == 0 &&
            setenv("SERVE_FOLDER", site->folder, 1) == 0 &&
            setenv("SERVE_SOCKET", site->socket_path, 1) == 0) ||
           fail_memory(err);
}

/* Asks for /health on `fd`, keeping an eye on the servers meanwhile. */
static bool ask_health(struct site *site, int fd, struct error *err)
{
    static const char request[] = "GET /health HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n";
    static const char healthy[] = "HTTP/1.0 200";
    bool sent = file_write_fd(fd, request, strlen(request));
    int64_t deadline = clock_ms() + START_LIMIT_MS;
    struct pollfd reply = { .fd = fd, .events = POLLIN };
    while (sent && poll(&reply, 1, PAUSE_MS) <= 0) {
        if (!children_running(&site->children, err))
            return false;
        if (clock_ms() > deadline)
            return fail(err, ERROR_UNAVAILABLE, "the responder did not answer within %d seconds",
                        START_LIMIT_MS / 1000);
    }
    struct buf answer = { .arena = site->arena };
    const char *text = sent && file_read_fd(fd, 64 * KIB, &answer) ? buf_text(&answer) : NULL;
    if (!children_running(&site->children, err))
        return false;
    return (text != NULL && text_starts_with(text, healthy)) ||
           fail(err, ERROR_UNAVAILABLE, "the site failed its health check; the log has the cause");
}

static bool await_health(struct site *site, struct error *err)
{
    int fd = listener_connect(site->port);
    if (fd < 0)
        return fail(err, ERROR_UNAVAILABLE, "could not reach lighttpd: %s", strerror(errno));
    bool ok = ask_health(site, fd, err);
    close(fd);
    return ok;
}

/* The port stays open here throughout, so the health check waits in its queue even if lighttpd
 * dies at once, and that death is what gets reported. */
static bool start_servers(struct site *site, struct error *err)
{
    int socket = listener_open_port(&site->port);
    if (socket < 0)
        return fail(err, ERROR_UNAVAILABLE,
                    "could not listen on port %d: %s; choose another with --port", site->port,
                    strerror(errno));
    const char *const argv[] = { site->lighttpd, "-D", "-f", site->lighttpd_config, NULL };
    bool ok = configure_lighttpd(site, err) && start_responder(site, err) &&
              children_start(&site->children, argv, socket, SOCKET_AS_SYSTEMD, err) &&
              await_health(site, err);
    close(socket);
    return ok;
}

static enum exit_status run(struct site *site)
{
    struct error err;
    children_prepare(&site->children);
    if (make_folder(site, &err) && start_servers(site, &err)) {
        printf("Serving http://127.0.0.1:%d/ as user \"%s\". Press Ctrl-C to stop.\n", site->port,
               site->user);
        if (!site->has_model)
            puts("No model is in use: ask one of the questions that the page offers.");
        fflush(stdout);
        children_wait(&site->children, &err);
    }
    children_stop(&site->children);
    remove_folder(site);
    return site->children.stop_asked ? EXIT_DONE : command_report(&err);
}

/* Checks the configuration and the user, and names both in the responder's environment. The app
 * gets an arena of its own, so that its connections and threads are gone before the fork. */
static enum exit_status load(const struct invocation *invocation, struct site *site)
{
    struct invocation trial = *invocation;
    trial.arena = arena_new(SIZE_MAX);
    if (trial.arena == NULL)
        return command_no_memory();
    enum exit_status status = EXIT_REFUSED;
    struct caller caller;
    const struct app *app = command_load_as(&trial, APP_NEEDS_MODEL, &caller);
    if (app != NULL) {
        site->has_model = app->config->model.in_use;
        site->user = arena_strdup(site->arena, caller.user);
        bool ok = site->user != NULL && setenv("TABLECHAT_SERVE_USER", site->user, 1) == 0 &&
                  setenv("TABLECHAT_CONFIG", app->config->path, 1) == 0;
        status = ok ? EXIT_DONE : command_no_memory();
    }
    arena_free(trial.arena);
    return status;
}

enum exit_status command_serve(const struct invocation *invocation)
{
    int64_t port = DEFAULT_PORT;
    if (invocation->port != NULL &&
        (!text_to_int64(invocation->port, &port) || port < 0 || port > UINT16_MAX))
        return command_misused("--port takes a number up to 65535, or 0 for any free port");
    struct site site = { .arena = invocation->arena, .port = (uint16_t)port };
    enum exit_status status = load(invocation, &site);
    if (status != EXIT_DONE)
        return status;
    struct error err;
    if (!find_lighttpd(&site, &err) || !find_responder(&site, invocation->program, &err))
        return command_report(&err);
    return run(&site);
}
