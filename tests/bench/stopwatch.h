/* Times a stretch of a benchmark's driver. CPU time is this process's: it includes the ODBC drivers
 * and SQLite, and no database server. */
#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

/* In milliseconds. */
struct stopwatch {
    double wall, cpu;
};

struct stopwatch stopwatch_start(void);

struct stopwatch stopwatch_elapsed(struct stopwatch started);

/* Prints "NAME":{"wall":..., "cpu":...}, as a member of a JSON object. */
void stopwatch_print(const char *name, struct stopwatch elapsed);

#endif
