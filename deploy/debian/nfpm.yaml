name: dfoimport
version: ${DEB_VERSION}
version_schema: none
arch: ${DEB_ARCH}
section: admin
maintainer: dfoimport maintainers
description: Keeps Cerebrum in step with DFØ-SAP
depends: [ca-certificates, passwd, procps]
umask: 0o022
scripts:
  postinstall: deploy/debian/postinst
  preremove: deploy/debian/prerm
contents:
  - {src: bin/dfoimport, dst: /usr/bin/dfoimport}
  - {src: deploy/debian/dfoimport.service, dst: /lib/systemd/system/dfoimport.service}
  - {src: deploy/debian/dfoimport-console.service, dst: /lib/systemd/system/dfoimport-console.service}
  - {src: deploy/dfoimport.yaml, dst: /etc/dfoimport/dfoimport.yaml, type: config|noreplace}
  - {src: deploy/profiles/university/*, dst: /etc/dfoimport/profile/, type: config|noreplace}
  - {src: deploy/alerts.yaml, dst: /usr/share/dfoimport/alerts.yaml}
  - {src: deploy/cerebrum/update_mail_addresses.py, dst: /usr/share/dfoimport/update_mail_addresses.py}
  - {src: docs/*, dst: /usr/share/doc/dfoimport/docs/}
  - {src: CHANGELOG.md, dst: /usr/share/doc/dfoimport/CHANGELOG.md}
  - {src: dist/dfoimport.1.gz, dst: /usr/share/man/man1/dfoimport.1.gz}
  - {src: dist/completion.bash, dst: /usr/share/bash-completion/completions/dfoimport}
  - {src: dist/completion.zsh, dst: /usr/share/zsh/vendor-completions/_dfoimport}
  - {src: dist/completion.fish, dst: /usr/share/fish/vendor_completions.d/dfoimport.fish}
