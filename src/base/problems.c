#include "base/problems.h"

PRINTF_LIKE(3, 0)
static void add(struct problems *problems, bool is_warning, const char *format, va_list args)
{
    problems->errors += !is_warning;
    const char *text = arena_vprintf(problems->arena, format, args);
    struct problem *problem = arena_alloc(problems->arena, sizeof *problem);
    if (text == NULL || problem == NULL)
        return;
    problem->is_warning = is_warning;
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
    add(problems, false, format, args);
    va_end(args);
}

void problems_warn(struct problems *problems, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(problems, true, format, args);
    va_end(args);
}

void problems_add_no_memory(struct problems *problems)
{
    problems_add(problems, "ran out of memory while loading the configuration");
}
