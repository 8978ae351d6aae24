/* The checks of values that have a form of their own. Each is a value_check: see settings.h. */
#ifndef CONFIG_VALUES_H
#define CONFIG_VALUES_H

#include "config/settings.h"

#define ANTHROPIC_URL "https://api.anthropic.com"
#define OPENAI_URL "https://api.openai.com/v1"

value_check value_check_column;
value_check value_check_function;
value_check value_check_header;
value_check value_check_link;
value_check value_check_mount;
value_check value_check_origin;
value_check value_check_readable;
value_check value_check_secure_url;
value_check value_check_slack_channel;
value_check value_check_slack_user;
value_check value_check_url;
value_check value_check_variable;
value_check value_check_word;
value_check value_check_zone;

/* True for a CGI variable whose value whoever sends the request can choose. */
bool variable_is_from_client(const char *name);

#endif
