#include "config/source.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_BYTES (4 * MIB)
enum { MOST_FILES = 2000 };

static const char *read_bytes(struct loader *loader, const char *path, struct buf *bytes)
{
    struct stat status;
    if (++loader->files_read > MOST_FILES)
        return "a configuration may have at most 2000 files; merge some";
    loader_watch(loader, path);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder; name a file inside it"
                                       : "it is a device or a pipe; name an ordinary file";
    buf_printf(bytes, "%s", ""); /* so that an empty file has bytes too */
    if (file_read(path, MOST_BYTES - loader->bytes_read, bytes) && !bytes->failed)
        return NULL;
    if (errno == EFBIG)
        return "it is too large, as all files together may hold 4 MiB; check that it is the right "
               "file";
    const char *cause =
        arena_printf(loader->scratch, "%s; check the path and its permissions", strerror(errno));
    return cause != NULL ? cause : "there is no memory left";
}

static const char *encoding_fault(struct loader *loader, const char *bytes, size_t size)
{
    if (text_starts_with(bytes, "\xFF\xFE") || text_starts_with(bytes, "\xFE\xFF"))
        return "it is UTF-16 or UTF-32 text; save it as UTF-8";
    if (text_starts_with(bytes, "{\\rtf"))
        return "it is rich text (RTF); save it as plain text";
    size_t clean = text_valid_prefix(bytes, strlen(bytes));
    if (clean == size)
        return NULL;
    int line = 1;
    for (size_t i = 0; i < clean; i++)
        line += bytes[i] == '\n';
    const char *cause =
        arena_printf(loader->scratch, "line %d holds %s; save it as UTF-8 text", line,
                     bytes[clean] == '\0' ? "a NUL byte, as UTF-16 and binary files do"
                                          : "a byte that is not UTF-8");
    return cause != NULL ? cause : "it is not UTF-8";
}

static void unify_line_ends(char *text)
{
    char *to = strchr(text, '\r');
    if (to == NULL)
        return;
    for (const char *from = to; *from != '\0'; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
}

char *source_read(struct loader *loader, const struct node *asker, const char *path)
{
    struct buf file = { .arena = loader->scratch };
    const char *fault = read_bytes(loader, path, &file);
    if (fault == NULL)
        fault = encoding_fault(loader, file.bytes, file.size);
    if (fault != NULL) {
        /* A secret's path is not shown, since it may be the secret under the wrong key. */
        if (asker->setting == NULL)
            loader_report(loader, asker, 0, "could not read the %s: %s",
                          asker->holds_questions ? "questions" : "configuration", fault);
        else
            loader_report(loader, asker, asker->line, "could not read %s: %s",
                          asker->setting->kind == SETTING_SECRET ? asker->name : path, fault);
        return NULL;
    }
    loader->bytes_read += file.size;
    loader_digest(loader, file.bytes, file.size);
    unify_line_ends(file.bytes);
    return file.bytes + (text_skip_mark(file.bytes) - file.bytes);
}
