//! Quiet hours, in which no call starts.

use super::Scheduler;

impl Scheduler {
    /// The local hour at which the present quiet hours end.
    pub(super) fn quiet_until(&self) -> Option<u8> {
        let week = &self.config.limits.quiet_hours;
        if week.iter().all(Option::is_none) {
            return None;
        }
        let local = self.config.time_zone.to_datetime(self.now.wall);
        let (day, hour) = (local.weekday().to_monday_zero_offset() as usize, local.hour() as u8);
        let today = week[day]
            .filter(|quiet| hour >= quiet.start && (hour < quiet.end || quiet.start > quiet.end));
        let last_night =
            week[(day + 6) % 7].filter(|quiet| quiet.start > quiet.end && hour < quiet.end);
        today.or(last_night).map(|quiet| quiet.end)
    }
}
