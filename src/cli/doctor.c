/* tablechat doctor URL: tests a deployment from outside. It needs no configuration, calls no model
 * and stores nothing. */
#include "base/text.h"
#include "cli/command.h"

#include "base/crypto.h"
#include "base/js.h"
#include "cli/remedy.h"
#include "cli/visit.h"

#include <string.h>

enum verdict { OK, NOTE, SKIPPED, PROBLEM, VERDICT_COUNT };

struct doctor {
    struct visitor visitor;
    struct patient patient;
    struct visit probe;
    bool is_signed_in; /* by the visitor's credentials, or by none */
    size_t counts[VERDICT_COUNT];
};

/* The arguments may be the server's words. */
PRINTF_LIKE(3, 4)
static void say(struct doctor *doctor, enum verdict verdict, const char *format, ...)
{
    static const char *const labels[] = { "ok", "note", "skipped", "PROBLEM" };
    char text[2 * KIB];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    text[text_valid_prefix(text, strlen(text))] = '\0';
    for (char *end = text; (end = strchr(end, '\n')) != NULL;)
        *end = ' ';
    doctor->counts[verdict]++;
    printf("%-8s ", labels[verdict]);
    command_print(stdout, text);
    putchar('\n');
}

static void explain(const char *text)
{
    printf("         %s\n", text);
}

static bool is_ours(const struct visit *seen, int status)
{
    return seen->is_ours && seen->status == status;
}

/* The web server asked for a password, refused one, or sent us off to sign in. */
static bool is_challenge(const struct visit *seen)
{
    return !seen->is_ours &&
           (seen->status == 401 || seen->status == 403 || seen->status / 100 == 3);
}

/* A 403 of ours means that someone was signed in, and lacked a role. */
static bool has_identity(const struct visit *seen)
{
    return is_ours(seen, 200) || is_ours(seen, 403);
}

static void report_wrong_mount(struct doctor *doctor)
{
    const char *mount = doctor->patient.mount;
    say(doctor, PROBLEM, "The mount is wrong: tablechat answers, but does not find its routes.");
    explain("If the page belongs at this address, write in tablechat.conf:");
    fputs("           mount = '", stdout);
    command_print(stdout, mount[0] != '\0' ? mount : "/");
    puts("'");
    explain("That counts only where the web server gives no PATH_INFO. To give the right one:");
    remedy_print(AILMENT_WRONG_PATH_INFO, &doctor->patient);
}

static void report_stranger(struct doctor *doctor, const struct visit *seen)
{
    if (seen->status / 100 == 3) {
        say(doctor, SKIPPED, "The web server redirects to %s",
            fetch_header(&seen->response, "location"));
        explain("Give doctor the final address, or a session's cookie with --header Cookie.");
    } else if (is_challenge(seen) && doctor->visitor.credentials == NULL) {
        say(doctor, SKIPPED, "The web server answers %d itself. Sign in with --user NAME.",
            seen->status);
    } else if (is_challenge(seen)) {
        say(doctor, PROBLEM, "The web server refuses this sign-in with %d.", seen->status);
    } else if (seen->status >= 500) {
        say(doctor, PROBLEM, "The web server cannot run or reach tablechat, and answers %d itself.",
            seen->status);
        explain("Its error log says why. Check that the worker runs, and who may use its socket.");
    } else {
        say(doctor, PROBLEM, "Nothing is mounted here: something else answers /health, with %d.",
            seen->status);
        explain("Check the address. The shipped files have the rest of these lines:");
        remedy_print(AILMENT_NOT_ROUTED, &doctor->patient);
    }
}

/* Sets *works_out if the other checks can run. */
static bool check_address(struct doctor *doctor, bool *works_out, struct error *err)
{
    struct visit health;
    if (!visit(&doctor->visitor, "/health", doctor->visitor.credentials, NULL, &health, err))
        return false;
    doctor->patient.server = fetch_header(&health.response, "server");
    const char *status = js_member_text(health.json, "status");
    *works_out = is_ours(&health, 200) && status != NULL;
    if (*works_out && strcmp(status, "ok") == 0) {
        say(doctor, OK, "tablechat is mounted here, and its databases answer.");
    } else if (*works_out) {
        say(doctor, PROBLEM, "tablechat is mounted here, but a database of its stitch is down.");
        explain("Its log says which. Questions that need only the others are answered.");
    } else if (!health.is_ours) {
        report_stranger(doctor, &health);
    } else if (health.status == 404 || health.status == 308) {
        report_wrong_mount(doctor);
    } else {
        say(doctor, PROBLEM, "tablechat is here, but answers /health with %d.", health.status);
        explain("Its configuration does not load, or a database is down. Its log says which, as");
        explain("does `tablechat check` under the account that it runs as.");
    }
    return true;
}

static bool read_probe(struct doctor *doctor, struct error *err)
{
    const char *header = doctor->visitor.credentials;
    if (header == NULL || !text_starts_nocase(header, "Authorization:"))
        header = "Authorization: Bearer tablechat-doctor";
    if (!visit(&doctor->visitor, "/probe", header, NULL, &doctor->probe, err))
        return false;
    doctor->patient.gateway = js_member_text(doctor->probe.json, "gateway");
    return true;
}

static bool takes_tokens(const struct doctor *doctor)
{
    return js_member_is(doctor->probe.json, "signIn", "jwt");
}

static bool check_strangers(struct doctor *doctor, struct error *err)
{
    char guess[17];
    struct visit anonymous, forged;
    const char *forgery = crypto_random_hex(guess, sizeof guess)
                              ? visitor_basic(&doctor->visitor, "tablechat-doctor", guess)
                              : NULL;
    if (forgery == NULL)
        return fail_memory(err);
    if (!visit(&doctor->visitor, "/session", NULL, NULL, &anonymous, err) ||
        !visit(&doctor->visitor, "/session", forgery, NULL, &forged, err))
        return false;
    doctor->is_signed_in = is_ours(&anonymous, 200);
    if (has_identity(&anonymous)) {
        say(doctor, PROBLEM, "There is no authentication: anyone is signed in, with no password.");
        explain("That suits only `tablechat serve`. Remove what sets REMOTE_USER, and add:");
    } else if (has_identity(&forged)) {
        say(doctor, PROBLEM, "There is no authentication: any name and password will sign in.");
    } else if (is_ours(&anonymous, 401) && !takes_tokens(doctor)) {
        say(doctor, PROBLEM,
            "There is no authentication: the web server asks for no password, so nobody can sign "
            "in.");
    } else if (is_challenge(&anonymous) || is_ours(&anonymous, 401)) {
        say(doctor, OK, "Nobody gets in without signing in.");
        return true;
    } else {
        say(doctor, PROBLEM, "/session answers a stranger with %d, and not 401.", anonymous.status);
        return true;
    }
    remedy_print(AILMENT_NO_PASSWORD, &doctor->patient);
    return true;
}

static void check_header(struct doctor *doctor)
{
    if (doctor->patient.gateway == NULL) {
        say(doctor, SKIPPED, "The Authorization header is not tested: /probe answers %d.",
            doctor->probe.status);
    } else if (js_is_true(doctor->probe.json, "authorization")) {
        say(doctor, OK, "The Authorization header arrives.");
    } else {
        if (takes_tokens(doctor))
            say(doctor, PROBLEM, "The Authorization header is dropped, so no bearer token works.");
        else
            say(doctor, NOTE, "The Authorization header is dropped. Only mode = jwt needs it.");
        remedy_print(AILMENT_HEADER_DROPPED, &doctor->patient);
    }
}

static bool check_sign_in(struct doctor *doctor, struct error *err)
{
    struct visit session;
    if (!visit(&doctor->visitor, "/session", doctor->visitor.credentials, NULL, &session, err))
        return false;
    const char *user = js_member_text(session.json, "user");
    const char *message = js_member_text(session.json, "message");
    doctor->is_signed_in = is_ours(&session, 200) && user != NULL;
    if (doctor->is_signed_in) {
        say(doctor, OK, "You are signed in as \"%s\".", user);
    } else if (is_ours(&session, 401) && !takes_tokens(doctor) && doctor->counts[PROBLEM] == 0) {
        say(doctor, PROBLEM,
            "The web server admits you, but does not pass on both REMOTE_USER and AUTH_TYPE.");
        remedy_print(AILMENT_USER_NOT_PASSED, &doctor->patient);
    } else {
        say(doctor, PROBLEM, "%s refuses this sign-in with %d. %s",
            session.is_ours ? "tablechat" : "The web server", session.status,
            message != NULL ? message : "Check the name and password.");
    }
    return true;
}

/* Events that were sent far apart and arrive together have been held. */
static bool was_held(const struct visit *stream)
{
    for (int i = 1; i < stream->events; i++)
        if (stream->arrivals[i] - stream->arrivals[i - 1] < PROBE_PAUSE_MS / 5)
            return true;
    return false;
}

static bool check_stream(struct doctor *doctor, struct error *err)
{
    if (!doctor->is_signed_in) {
        say(doctor, SKIPPED, "Streams are tested only after signing in, with %s.",
            takes_tokens(doctor) ? "--header Authorization" : "--user NAME");
        return true;
    }
    /* A busy machine or a lost packet can bunch events once. */
    struct visit stream;
    const char *credentials = doctor->visitor.credentials;
    if (!visit(&doctor->visitor, "/probe", credentials, "{}", &stream, err) ||
        (was_held(&stream) && !visit(&doctor->visitor, "/probe", credentials, "{}", &stream, err)))
        return false;
    if (stream.events < PROBE_EVENTS) {
        say(doctor, PROBLEM, "A test stream gave status %d, and %d of its %d events.",
            stream.status, stream.events, PROBE_EVENTS);
    } else if (!was_held(&stream)) {
        say(doctor, OK, "Events arrive as they are sent.");
    } else {
        say(doctor, PROBLEM,
            "Streams are buffered: answers will come all at once, and approvals will hang.");
        if (fetch_header(&stream.response, "content-encoding")[0] != '\0')
            remedy_print(AILMENT_COMPRESSED, &doctor->patient);
        remedy_print(AILMENT_BUFFERED, &doctor->patient);
        explain("With a proxy or CDN in front, run doctor on the server behind it too.");
    }
    return true;
}

static bool examine(struct doctor *doctor, struct error *err)
{
    bool works = false;
    if (!check_address(doctor, &works, err))
        return false;
    if (!works)
        return true;
    if (!read_probe(doctor, err) || !check_strangers(doctor, err) ||
        (doctor->visitor.credentials != NULL && !check_sign_in(doctor, err)))
        return false;
    check_header(doctor);
    fflush(stdout);
    return check_stream(doctor, err);
}

enum exit_status command_doctor(const struct invocation *invocation)
{
    struct doctor doctor = { 0 };
    struct error err;
    if (!visitor_open(&doctor.visitor, invocation, &err)) {
        command_report(&err);
        return err.code == ERROR_INVALID_REQUEST ? EXIT_USAGE : EXIT_REFUSED;
    }
    doctor.patient.mount = doctor.visitor.mount;
    if (!examine(&doctor, &err))
        return command_report(&err);
    size_t problems = doctor.counts[PROBLEM];
    if (problems > 0)
        printf("\nFound %zu problem%s. Run doctor again after mending.\n", problems,
               text_plural(problems));
    else
        puts(doctor.counts[SKIPPED] > 0 ? "\nNot everything could be tested." : "\nAll is well.");
    return problems + doctor.counts[SKIPPED] == 0 ? EXIT_DONE : EXIT_REFUSED;
}
