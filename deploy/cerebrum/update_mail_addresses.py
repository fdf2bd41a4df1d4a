#!/usr/bin/env python
# -*- coding: utf-8 -*-
"""
Recompute the mail addresses of the accounts that dfoimport has queued.

Let job_runner run this every few minutes, with Cerebrum's own Python and cereconf.
An account that fails is queued again, and the others go on.
"""
from __future__ import absolute_import, unicode_literals

import argparse

import Cerebrum.logutils
import Cerebrum.logutils.options
from Cerebrum import Errors
from Cerebrum.Utils import Factory
from Cerebrum.modules.tasks.queue_handler import QueueHandler
from Cerebrum.modules.tasks.queue_processor import QueueProcessor


class MailTasks(QueueHandler):
    queue = 'dfoimport-mail'


def update_addresses(db, task):
    account = Factory.get('Account')(db)
    try:
        account.find(int(task.key))
    except Errors.NotFoundError:
        return  # It has been deleted since.
    # A site without Cerebrum's mail module has nothing to recompute.
    if hasattr(account, 'update_email_addresses') and not account.is_expired():
        account.update_email_addresses()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--commit', action='store_true', help='keep the changes; without it, this is a dry run')
    Cerebrum.logutils.options.install_subparser(parser)
    args = parser.parse_args()
    Cerebrum.logutils.autoconf('cronjob', args)

    processor = QueueProcessor(MailTasks(update_addresses), dryrun=not args.commit)
    for task in processor.select_tasks():
        processor.process_task(task)


if __name__ == '__main__':
    main()
