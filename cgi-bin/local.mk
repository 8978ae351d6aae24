pkglibexec_PROGRAMS += tablechat.fcgi
tablechat_fcgi_SOURCES = cgi-bin/main.c
