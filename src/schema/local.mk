libtablechat_a_SOURCES += \
	src/schema/chat_pair.c \
	src/schema/common_keys.c \
	src/schema/connectors.c \
	src/schema/draft.c src/schema/draft.h \
	src/schema/history.c \
	src/schema/isolation.c \
	src/schema/joins.c \
	src/schema/names.c src/schema/names.h \
	src/schema/number.c src/schema/number.h \
	src/schema/pattern.c src/schema/pattern.h \
	src/schema/rules.c \
	src/schema/schema.c src/schema/schema.h \
	src/schema/semantics.h \
	src/schema/scope.c \
	src/schema/steps.h \
	src/schema/tool_names.c \
	src/schema/validation.c src/schema/validation.h \
	src/schema/values.c
