bin_PROGRAMS += tablechat
tablechat_SOURCES = \
	src/cli/ask.c \
	src/cli/check.c \
	src/cli/command.c src/cli/command.h \
	src/cli/compare.c src/cli/compare.h \
	src/cli/compare_cell.c src/cli/compare_cell.h \
	src/cli/eval.c \
	src/cli/keygen.c \
	src/cli/main.c \
	src/cli/doctor.c \
	src/cli/remedy.c src/cli/remedy.h \
	src/cli/visit.c src/cli/visit.h \
	src/cli/secret.c \
	src/cli/slack.c \
	src/cli/sql.c \
	src/cli/stitch.c src/cli/stitch.h \
	src/cli/table.c src/cli/table.h \
	src/cli/tools.c \
	src/cli/trial.c src/cli/trial.h
