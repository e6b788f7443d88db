"""The page's main path, in a second browser."""
from tests.browser import BrowserCase, start_firefox
from tests.http.page import test_home, test_match, test_upload


class Firefox(BrowserCase):
    start = staticmethod(start_firefox)

    open_home = test_upload.Upload.open_home
    test_uploading = test_upload.Upload.test_upload
    test_a_log_is_asked_about = test_upload.Upload.test_a_log_is_asked_about_before_it_is_stored
    test_the_list = test_home.Home.test_the_list_pages_and_filters
    test_live_rows = test_home.Home.test_live_rows_appear_tick_and_end
    test_the_ledger = test_match.MatchPage.test_the_duration_follows_from_the_recorded_time
    test_keys = test_match.MatchPage.test_keys_move_and_zoom
    test_seeks = test_match.MatchPage.test_periods_and_the_hud_clock_are_shown_and_sought
    test_correcting = test_match.MatchPage.test_an_admin_corrects_and_reverts
    test_video = test_match.MatchPage.test_a_video_file_and_the_timeline_follow_each_other
