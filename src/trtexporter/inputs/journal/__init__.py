"""Reads the systemd journal through journalctl, each entry once and in order, across restarts.

A *cursor* is journalctl's name for an entry, and the last one fed is saved with the counts. journalctl orders
the entries of different boots by the wall clock, and a device without a battery starts each boot in the past.
So each boot has a cursor of its own: each earlier boot is read by itself and noted as finished, and then the
running one is followed.

    input       which boot to read next, and from where
    journalctl  running it, and hearing its complaints
    services    sorting entries into a source for each service, and ending a source when its run is over
"""
