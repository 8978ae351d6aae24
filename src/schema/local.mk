libtablechat_a_SOURCES += \
	src/schema/chat_pair.c \
	src/schema/chat_rules.c \
	src/schema/columns.c src/schema/columns.h \
	src/schema/common_keys.c \
	src/schema/connectors.c \
	src/schema/draft.c src/schema/draft.h \
	src/schema/encryption.c \
	src/schema/envelope.h \
	src/schema/isolation.c \
	src/schema/joins.c \
	src/schema/media_keys.c \
	src/schema/names.c src/schema/names.h \
	src/schema/number.c src/schema/number.h \
	src/schema/pattern.c src/schema/pattern.h \
	src/schema/plan_keys.c \
	src/schema/policy.c \
	src/schema/populate.c \
	src/schema/query_tables.c \
	src/schema/references.c \
	src/schema/rules.c \
	src/schema/schema.c src/schema/schema.h \
	src/schema/semantics.c src/schema/semantics.h \
	src/schema/scope.c \
	src/schema/steps.h \
	src/schema/stitch.c src/schema/stitch.h \
	src/schema/stitch_key.c src/schema/stitch_key.h \
	src/schema/tool_names.c \
	src/schema/trail_keys.c \
	src/schema/validation.c src/schema/validation.h \
	src/schema/validation_keys.c \
	src/schema/values.c \
	src/schema/words.c src/schema/words.h
