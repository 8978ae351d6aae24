/* The responder. It takes no arguments, because Apache fills them from the query string. */
#include "base/first.h"

#include "base/crypto.h"
#include "db/pool.h"
#include "http/stop.h"
#include "http/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void)
{
    bool is_cgi = FCGX_IsCGI();
    if (is_cgi && getenv("REQUEST_METHOD") == NULL) {
        fputs("tablechat.fcgi is run by a web server. To try it out, use `tablechat serve`.\n",
              stderr);
        return 2;
    }
    tzset();
    crypto_outlive_exit();
    bool prepared = db_prepare_process() && stop_install(is_cgi);
    struct responder *responder = prepared ? responder_new(is_cgi) : NULL;
    if (responder == NULL) {
        perror("tablechat.fcgi");
        return EXIT_FAILURE;
    }
    bool served = true;
    if (is_cgi) {
        struct gateway gateway = { 0 };
        responder_answer(responder, &gateway);
        gateway_finish_cgi(&gateway);
    } else {
        served = worker_run(responder);
    }
    responder_free(responder);
    if (!served)
        fputs("tablechat.fcgi: could not start a thread\n", stderr);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
