libtablechat_a_SOURCES += \
	src/chat/advice.c src/chat/advice.h \
	src/chat/approval.c src/chat/approval.h \
	src/chat/artifacts.c src/chat/artifacts.h \
	src/chat/briefing.c src/chat/briefing.h \
	src/chat/chat.h \
	src/chat/doubt.c src/chat/doubt.h \
	src/chat/guard.c src/chat/guard.h \
	src/chat/history.c src/chat/history.h \
	src/chat/prompt.c src/chat/prompt.h \
	src/chat/prompt_cache.c src/chat/prompt_cache.h \
	src/chat/quota.c src/chat/quota.h \
	src/chat/registry.c src/chat/registry.h \
	src/chat/settle.c src/chat/settle.h \
	src/chat/store.c src/chat/store.h \
	src/chat/tool_call.c src/chat/tool_call.h \
	src/chat/tool_loop.c src/chat/tool_loop.h \
	src/chat/turn.c src/chat/turn.h \
	src/chat/turn_state.c src/chat/turn_state.h \
	src/chat/unattended.c src/chat/unattended.h \
	src/chat/worker_folder.c src/chat/worker_folder.h
