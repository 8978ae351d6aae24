pkginclude_HEADERS = src/tablechat/connector.h

pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = tablechat.pc

plugin_exampledir = $(pkgdatadir)/plugin
dist_plugin_example_DATA = etc/plugin/cancel.c
