/* The pace of the stream at POST /probe, which `tablechat doctor` times. */
#ifndef HTTP_PROBE_H
#define HTTP_PROBE_H

enum { PROBE_EVENTS = 3, PROBE_PAUSE_MS = 500 };

#endif
