#include "base/problems.h"

enum kind { KIND_ERROR, KIND_WARNING, KIND_NEWS };

PRINTF_LIKE(3, 0)
static void add(struct problems *problems, enum kind kind, const char *format, va_list args)
{
    problems->errors += kind == KIND_ERROR;
    const char *text = arena_vprintf(problems->arena, format, args);
    struct problem *problem = arena_alloc(problems->arena, sizeof *problem);
    if (text == NULL || problem == NULL)
        return;
    problem->is_warning = kind != KIND_ERROR;
    problem->is_news = kind == KIND_NEWS;
    problem->text = text;
    if (problems->last != NULL)
        problems->last->next = problem;
    else
        problems->first = problem;
    problems->last = problem;
}

void problems_add(struct problems *problems, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(problems, KIND_ERROR, format, args);
    va_end(args);
}

void problems_warn(struct problems *problems, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(problems, KIND_WARNING, format, args);
    va_end(args);
}

void problems_warn_of_news(struct problems *problems, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(problems, KIND_NEWS, format, args);
    va_end(args);
}

void problems_add_no_memory(struct problems *problems)
{
    problems_add(problems, "ran out of memory while loading the configuration");
}
