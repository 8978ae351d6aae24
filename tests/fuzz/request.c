/* The input is a CGI request: a line for each variable, an empty line, and the body. The responder
 * answers it as plain CGI does. $TOKEN in a variable stands for a token of ann's. */
#include "site.h"

#include "base/buf.h"
#include "base/file.h"
#include "http/responder.h"
#include "token.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLACEHOLDER "$TOKEN"

extern char **environ;

static struct responder *responder;
static const char *token;

static void redirect(int fd, const char *name)
{
    int file = open(fuzz_file(fuzz_lasting_arena(), name, ""), O_RDWR);
    require(file >= 0 && dup2(file, fd) == fd && close(file) == 0);
}

static void start(void)
{
    site_open();
    responder = responder_new(false);
    token = token_sign(fuzz_lasting_arena(), "{\"alg\":\"HS256\"}",
                       "{\"sub\":\"ann\",\"tenant_id\":\"north\",\"exp\":1e12}");
    redirect(STDIN_FILENO, "request");
    redirect(STDOUT_FILENO, "response");
}

static void fill(int fd, const char *bytes, size_t size)
{
    require(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    require(file_write_fd(fd, bytes, size) && lseek(fd, 0, SEEK_SET) == 0);
}

/* A client has no say in any other variable. */
static bool is_from_client(const char *line)
{
    static const char *const starts[] = { "HTTP",  "REDIRECT_", "REQUEST_",
                                          "PATH_", "QUERY_",    "CONTENT_" };
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(line, starts[i]))
            return strchr(line, '=') != NULL;
    return false;
}

static char **make_environment(struct arena *arena, const char *head)
{
    struct strings lines;
    require(text_split(arena, head, '\n', &lines));
    char **variables = arena_array(arena, lines.count + 2, sizeof *variables);
    size_t count = 0;
    variables[count++] = arena_printf(arena, "TABLECHAT_CONFIG=%s", site_open()->app->config->path);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *mark = strstr(line, PLACEHOLDER);
        if (!is_from_client(line))
            continue;
        variables[count++] = mark == NULL ? arena_strdup(arena, line)
                                          : arena_printf(arena, "%.*s%s%s", (int)(mark - line),
                                                         line, token, mark + strlen(PLACEHOLDER));
    }
    return variables;
}

static char *read_response(struct arena *arena, size_t *size_out)
{
    off_t size = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    char *response = arena_alloc(arena, (size_t)size + 1);
    require(pread(STDOUT_FILENO, response, (size_t)size, 0) == size);
    *size_out = (size_t)size;
    return response;
}

/* The head ends with its last line's CR LF. No line may be split, nor hold a control character. */
static void check_head(const char *head)
{
    require(text_starts_with(head, "Status: ") && !text_starts_with(head, "Status: 500"));
    for (const char *at = head; *at != '\0'; at += 2) {
        at += strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-");
        require(text_starts_with(at, ": "));
        while ((unsigned char)*at >= ' ')
            at++;
        require(text_starts_with(at, "\r\n"));
    }
    const char *origin = strstr(head, "\nAccess-Control-Allow-Origin: ");
    require(origin == NULL || text_starts_with(strchr(origin, ' '), " " SITE_ORIGIN "\r\n"));
}

static void check_events(struct arena *arena, const char *stream)
{
    struct strings lines;
    require(text_split(arena, stream, '\n', &lines));
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], "data:"))
            require(is_json(lines.items[i] + strlen("data:")));
    require(strstr(stream, "\"code\":\"internal-error\"") == NULL);
}

static void check_response(struct arena *arena, const char *input)
{
    size_t size;
    char *head = read_response(arena, &size), *body = strstr(head, "\r\n\r\n");
    require(body != NULL);
    body[2] = '\0';
    body += 4;
    size -= (size_t)(body - head);
    check_head(head);
    if (size == 0)
        return;
    const char *length = strstr(head, "\nContent-Length: ");
    require(length == NULL || strtoul(strchr(length, ' '), NULL, 10) == size);
    if (strstr(head, "\nContent-Type: application/json") != NULL)
        require(is_json(body));
    if (strstr(head, "\nContent-Type: text/event-stream") != NULL)
        check_events(arena, body);
    require(strstr(body, SITE_FORBIDDEN) == NULL || strstr(input, SITE_FORBIDDEN) != NULL);
}

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    if (responder == NULL)
        start();
    const char *input = arena_copy(arena, bytes, size), *gap = strstr(input, "\n\n");
    size_t head_size = gap != NULL ? (size_t)(gap - input) + 2 : size;
    fill(STDIN_FILENO, bytes + head_size, size - head_size);
    fill(STDOUT_FILENO, "", 0);
    site_reset();

    char **own_environment = environ;
    environ = make_environment(arena, arena_copy(arena, input, head_size));
    responder_answer(responder, &(struct gateway){ 0 });
    environ = own_environment;
    check_response(arena, text_repair(arena, bytes, size));
}
