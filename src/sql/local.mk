libtablechat_a_SOURCES += \
	src/sql/function.h \
	src/sql/gate.c src/sql/gate.h \
	src/sql/hazard.c src/sql/hazard.h \
	src/sql/language.h \
	src/sql/parser.h \
	src/sql/print.c src/sql/print.h \
	src/sql/print_expr.c src/sql/print_source.c src/sql/printer.h \
	src/sql/refusal.c src/sql/refusal.h \
	src/sql/resolve_column.c src/sql/resolve_expr.c src/sql/resolve_grouping.c \
	src/sql/resolve_name.c src/sql/resolve_outputs.c src/sql/resolve_source.c \
	src/sql/resolver.h \
	src/sql/shortcut.c src/sql/shortcut.h \
	src/sql/spell.c src/sql/spell.h \
	src/sql/tree.h \
	src/sql/walk.c src/sql/walk.h
