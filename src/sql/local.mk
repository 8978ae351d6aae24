libtablechat_a_SOURCES += \
	src/sql/amount.c src/sql/amount.h \
	src/sql/check.h \
	src/sql/check_fan_out.c \
	src/sql/check_finite.c \
	src/sql/check_golden.c \
	src/sql/check_join.c \
	src/sql/check_metric.c \
	src/sql/check_rows.c \
	src/sql/check_window.c \
	src/sql/function.h \
	src/sql/functions.c \
	src/sql/gate.c src/sql/gate.h \
	src/sql/grain.c src/sql/grain.h \
	src/sql/grammar.h \
	src/sql/hazard.c src/sql/hazard.h \
	src/sql/inspect.c src/sql/inspect.h \
	src/sql/key_trace.c src/sql/key_trace.h \
	src/sql/keywords.c \
	src/sql/language.h \
	src/sql/lexer.c \
	src/sql/lexer_quoted.c \
	src/sql/lineage.c src/sql/lineage.h \
	src/sql/linker.h \
	src/sql/links.c src/sql/links.h \
	src/sql/links_join.c \
	src/sql/links_paired.c \
	src/sql/links_probe.c \
	src/sql/node.c src/sql/node.h \
	src/sql/parse_arguments.c \
	src/sql/parse_call.c \
	src/sql/parse_cursor.c \
	src/sql/parse_expr.c \
	src/sql/parse_literal.c \
	src/sql/parse_name.c \
	src/sql/parse_operand.c \
	src/sql/parse_query.c \
	src/sql/parse_refusal.c \
	src/sql/parse_repeat.c \
	src/sql/parse_select.c \
	src/sql/parse_source.c \
	src/sql/parse_type.c \
	src/sql/parse_window.c \
	src/sql/parser.c src/sql/parser.h \
	src/sql/parts.h \
	src/sql/print.c src/sql/print.h \
	src/sql/print_exact.c \
	src/sql/print_expr.c \
	src/sql/print_source.c \
	src/sql/printer.h \
	src/sql/question.c src/sql/question.h \
	src/sql/refusal.c src/sql/refusal.h \
	src/sql/resolve_column.c \
	src/sql/resolve_expr.c \
	src/sql/resolve_grouping.c \
	src/sql/resolve_name.c \
	src/sql/resolve_outputs.c \
	src/sql/resolve_query.c \
	src/sql/resolve_source.c \
	src/sql/resolver.h \
	src/sql/shape.c src/sql/shape.h \
	src/sql/shortcut.c src/sql/shortcut.h \
	src/sql/spell.c src/sql/spell.h \
	src/sql/trace.c src/sql/trace.h \
	src/sql/tree.h \
	src/sql/vocabulary.c src/sql/vocabulary.h \
	src/sql/walk.c src/sql/walk.h
