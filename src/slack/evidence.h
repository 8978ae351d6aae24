/* What an answer rests on, set out for Slack. Each borrows an event's data. No state. */
#ifndef SLACK_EVIDENCE_H
#define SLACK_EVIDENCE_H

#include "slack/rich.h"

/* All the SQL of a `sql` or `confirmation` event, with that of each part of a stitched query. */
void evidence_add_sql(struct rich *rich, struct json_object *statement);

/* The start of a `result` as a table, how much that leaves out, and its warnings. */
void evidence_add_result(struct rich *rich, struct json_object *result);

/* The `warnings` of any event. */
void evidence_add_warnings(struct rich *rich, struct json_object *data);

#endif
