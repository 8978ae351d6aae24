/* A CGI program that initialises each of tablechat's libraries and answers. It reads no
 * configuration, loads no ODBC driver and opens no database. */
#include "base/first.h"

#include <confuse.h>
#include <curl/curl.h>
#include <fcgiapp.h>
#include <json-c/json.h>
#include <openssl/crypto.h>
#include <sql.h>
#include <sqlite3.h>
#include <stdio.h>

int main(void)
{
    cfg_opt_t no_options[] = { CFG_END() };
    cfg_t *config = cfg_init(no_options, CFGF_NONE);
    struct json_object *answer = json_object_new_object();
    SQLHENV odbc;
    /* Like the responder, it leaves OpenSSL's memory to the end of the process. */
    if (!FCGX_IsCGI() || config == NULL || answer == NULL ||
        OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL) != 1 ||
        curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || sqlite3_initialize() != SQLITE_OK ||
        !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &odbc)))
        return 1;
    printf("Status: 200 OK\r\nContent-Type: application/json\r\n\r\n%s",
           json_object_to_json_string(answer));
    json_object_put(answer);
    cfg_free(config);
    return 0;
}
