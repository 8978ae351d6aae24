libtablechat_a_SOURCES += \
	src/config/bind.c src/config/bind.h \
	src/config/config.c src/config/config.h \
	src/config/identity.c src/config/identity.h \
	src/config/keys.h \
	src/config/keys_file.c src/config/keys_file.h \
	src/config/loader.c src/config/loader.h \
	src/config/model.c src/config/model.h \
	src/config/outline.c src/config/outline.h \
	src/config/rule.h \
	src/config/rule_string.c src/config/rule_string.h \
	src/config/rules.c src/config/rules.h \
	src/config/settings.c src/config/settings.h \
	src/config/slack.c src/config/slack.h \
	src/config/source.c src/config/source.h \
	src/config/token.c src/config/token.h \
	src/config/tree.c src/config/tree.h \
	src/config/values.c src/config/values.h
