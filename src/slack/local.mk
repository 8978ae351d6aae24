libtablechat_a_SOURCES += \
	src/slack/api.c src/slack/api.h \
	src/slack/card.c src/slack/card.h \
	src/slack/delivery.c src/slack/delivery.h \
	src/slack/detach.c src/slack/detach.h \
	src/slack/evidence.c src/slack/evidence.h \
	src/slack/ledger.c src/slack/ledger.h \
	src/slack/prose.c src/slack/prose.h \
	src/slack/reply.c src/slack/reply.h \
	src/slack/rich.c src/slack/rich.h \
	src/slack/signature.c src/slack/signature.h \
	src/slack/work.c src/slack/work.h
