/* What each route does, once routes.c has checked its preconditions. A handler that fails before
 * its response has begun leaves the reply to its caller. */
#ifndef HTTP_HANDLERS_H
#define HTTP_HANDLERS_H

#include "http/response.h"

/* conversations.c */
bool handle_list_conversations(struct request *request, struct error *err);
bool handle_create_conversation(struct request *request, struct error *err);
bool handle_rename_conversation(struct request *request, struct error *err);
bool handle_delete_conversation(struct request *request, struct error *err);
bool handle_list_messages(struct request *request, struct error *err);
bool handle_question(struct request *request, struct error *err);

/* confirmations.c */
bool handle_decision(struct request *request, struct error *err);

/* export.c */
bool handle_export(struct request *request, struct error *err);

/* health.c */
bool handle_health(struct request *request, struct error *err);

/* mcp.c */
bool handle_mcp(struct request *request, struct error *err);

/* media.c */
bool handle_media(struct request *request, struct error *err);

/* page.c */
bool handle_bare_mount(struct request *request, struct error *err);
bool handle_page(struct request *request, struct error *err);
bool handle_asset(struct request *request, struct error *err);

/* probe.c */
bool handle_probe(struct request *request, struct error *err);
bool handle_probe_stream(struct request *request, struct error *err);

/* session.c */
bool handle_session(struct request *request, struct error *err);

/* slack.c. The first is the others' precondition: it reads the body, which Slack must have signed.
 */
bool read_from_slack(struct request *request, struct error *err);
bool handle_slack_event(struct request *request, struct error *err);
bool handle_slack_click(struct request *request, struct error *err);

#endif
