"""Follows the log files that globs match, so that each byte is read once and in order, across restarts.

A path is one stream, though many files may be at it in turn. *Rotation* is when the file at a path is renamed
or deleted and a new one takes its place: the old file is read to its end, and then the new one from its
start. *Truncation* is when the same file is emptied or overwritten in place: it is read again from its start,
after the unread rest of any copy that was made first, as by logrotate's `copytruncate`. Names change and
inodes are reused, so a place in a file is a `Cursor` that also has checksums of the bytes read. A different
inode at the path means rotation, and checksums that no longer fit mean truncation.

A thread polls in *passes*. A pass *searches* the globs for new paths, *sweeps* the followed ones for changes,
and reads a bounded amount. It yields a `Batch` of blocks and cursors, which the event loop applies in one go.

Running the passes:
    input             the thread, and applying its batches on the event loop
    reader            one pass: search, sweep, and read from each path in turn
    batch             what a pass yields
Finding paths:
    patterns          glob syntax, and the labels that a path gives
    globs             walking the file system for a glob's matches
    discovery         sorting the new matches into files, FIFOs and problems
    followed_paths    which matches are followed, and where each begins
    absent_paths      saved paths whose volume may not be mounted yet
Following one path:
    followed_path     gathering the facts, and taking the next step
    decision          which step the facts call for; start reading here
    rotation_chain    the path's unfinished files, oldest first
    kubelet_chain     the same for a pod's log, by the dates in the names
    rotated_siblings  finding rotations and copies in the path's folder
    rotation_names    what names such as `app.log.1` mean
    seen_files        the files being read or finished, so that none is read under two names
Reading one file:
    logfile           a file, its cursor and its descriptor
    blocks            cutting it into dated blocks
    gzipped           reading a gzipped rotation like a plain file
Extras:
    fifo              FIFOs that a glob matches
    echo              `--echo`, with a reader of its own
    reclaim           `--truncate-at-mib`
"""
