using System;
using UnityEngine;
using UnityEngine.Events;

namespace Streamseg
{
    /// <summary>
    /// Add this to a GameObject, and add <c>--out udp://127.0.0.1:9100</c> to <c>streamseg serve</c>.
    /// Its events are raised on the main thread.
    /// </summary>
    public sealed class StreamsegReceiver : MonoBehaviour
    {
        [Serializable] public sealed class MessageEvent : UnityEvent<Message> { }
        [Serializable] public sealed class ActionEvent : UnityEvent<string, int, string> { }
        [Serializable] public sealed class ServiceEvent : UnityEvent<bool> { }

        public int port = 9100;
        [Tooltip("0.0.0.0 also accepts events from other machines.")]
        public string address = "127.0.0.1";

        [Tooltip("Every boundary, action, keyframe, segment, status and take event.")]
        public MessageEvent onEvent = new MessageEvent();
        [Tooltip("Stream, action and label. The action is -1 once the performer is lost.")]
        public ActionEvent onActionChanged = new ActionEvent();
        [Tooltip("True when the service is heard, false after 3 s of silence.")]
        public ServiceEvent onServiceChanged = new ServiceEvent();

        /// <summary>Null while the component is disabled.</summary>
        public StreamsegClient Client { get; private set; }

        void OnEnable()
        {
            Client = new StreamsegClient(address, port);
            Client.EventReceived += onEvent.Invoke;
            Client.ActionChanged += onActionChanged.Invoke;
            Client.ServiceChanged += onServiceChanged.Invoke;
        }

        void Update()
        {
            Client?.Poll();
        }

        void OnDisable()
        {
            Client?.Dispose();
            Client = null;
        }
    }
}
