"""Methods: functions from data and settings to jobs. Commands and studies both call them."""
