.PHONY: install uninstall deb

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
SHARE = $(DESTDIR)$(PREFIX)/share
DEB_ROOT = $(abspath $(BUILD))/deb

$(BUILD)/runnel.1: $(BUILD)/runnel tools/package/manual.sh
	sh tools/package/manual.sh $< > $@

install: all $(BUILD)/runnel.1
	install -Dm755 $(BUILD)/runnel "$(DESTDIR)$(PREFIX)/bin/runnel"
	install -Dm644 -t "$(DESTDIR)$(PREFIX)/include" include/*.h
	install -Dm644 $(BUILD)/librunnel.a "$(DESTDIR)$(LIBDIR)/librunnel.a"
	install -m644 $(BUILD)/librunnel.so "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/librunnel.so"
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
	    -e 's|@LIBS@|$(LIBS)|; $(if $(filter /usr,$(PREFIX)),s| -Wl.-rpath.*||)' \
	    tools/package/runnel.pc.in > "$(DESTDIR)$(LIBDIR)/pkgconfig/runnel.pc"
	install -Dm644 $(BUILD)/runnel.1 "$(SHARE)/man/man1/runnel.1"
	install -Dm644 tools/package/completion.bash "$(SHARE)/bash-completion/completions/runnel"
	install -Dm644 tools/package/completion.zsh "$(SHARE)/zsh/site-functions/_runnel"
	install -Dm644 -t "$(SHARE)/doc/runnel" README.md CHANGELOG.md CONTRIBUTING.md LICENSE
	install -Dm644 -t "$(SHARE)/doc/runnel/docs" docs/*
	install -Dm644 -t "$(SHARE)/doc/runnel/examples" $(wildcard tools/examples/*.*)
	cp -R tools/cluster "$(SHARE)/doc/runnel/"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/runnel" "$(DESTDIR)$(PREFIX)"/include/runnel*.h \
	    "$(DESTDIR)$(LIBDIR)"/librunnel.* "$(DESTDIR)$(LIBDIR)/pkgconfig/runnel.pc" \
	    "$(SHARE)/man/man1/runnel.1" "$(SHARE)/bash-completion/completions/runnel" \
	    "$(SHARE)/zsh/site-functions/_runnel"
	rm -rf "$(SHARE)/doc/runnel"

deb: all
	rm -rf "$(DEB_ROOT)"
	$(MAKE) install DESTDIR="$(DEB_ROOT)/debian/runnel" PREFIX=/usr \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	sh tools/package/deb.sh "$(DEB_ROOT)" $(VERSION)
